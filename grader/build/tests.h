/* Runs the starter's tests on a tree, each in a process of its own.
 *
 * The student's code shares that process, and can print a summary or exit with 0. So a test passes
 * only if its `main` also returns 0, which a preloaded library notes. */
#pragma once

#include "grader/build/build.h"

typedef struct {
    Build *build;
    char *staff; /* the build's folder in the starter */
    Limits limits;
    const json_t *wanted; /* NULL while the tests are being listed */
    char *prefix;         /* for names that the student's code must not be able to take */
    GHashTable *guarded;
    json_t *programs; /* for the runner's own use */
} TestSession;

/* A test is an object with a `name`, and whatever its runner needs to find it again. */
struct TestRunner {
    const char *advice;
    gboolean uses_starter_settings;
    /* Puts the starter's tests into the build's copy, before its first step. */
    gboolean (*place)(TestSession *session, GError **error);
    /* These follow the ordinary build. */
    json_t *(*list)(TestSession *session, GError **error);
    gboolean (*compile)(TestSession *session, GError **error);
    gboolean (*run)(TestSession *session, const json_t *test, GError **error);
};

extern const TestRunner cargo_test_runner, ctest_runner;

json_t *tests_list(Builder *builder, const BuildSpec *spec, const char *tree, GError **error);

/* Returns {"failed": [NAME...], "first": the first one's fault}. */
json_t *tests_run(Builder *builder, const BuildSpec *spec, const char *tree, const json_t *tests,
                  Limits limits, GError **error);

/* The rest is for runners. No test passes once a guarded file has changed. */
void tests_guard(TestSession *session, const char *path);

/* Copies the starter's files that match over the build's, and guards them. */
gboolean tests_place_files(TestSession *session, Words globs, GError **error);

typedef struct {
    const char *name;
    Words command;
    Words environment;
    const char *program; /* whose `main` must return; may be NULL */
    const char *passed;  /* a pattern for standard output */
    const char *quote_from;
} TestCommand;

/* Sets the student's fault unless the test passes. */
gboolean tests_execute(TestSession *session, const TestCommand *test, GError **error);
