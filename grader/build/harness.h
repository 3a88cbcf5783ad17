/* Keeps the staff's files in force in a build with `protect` or `take`. docs/sandbox.md says what
 * that guarantees. */
#pragma once

#include "grader/build/build.h"

struct Harness {
    Build *build;
    const char *tree; /* the student's */
    char *staff;      /* the build's folder in the starter */
    GPtrArray *files; /* those in it that the student cannot replace */
    gboolean is_starter;
    gboolean is_recorded;
    Build *starter; /* built only to settle a doubt */
    int changes;    /* an inotify descriptor, or -1 */
    GHashTable *watched;
};

/* Before the build's first step. NULL on an error. */
Harness *harness_new(Build *build, const char *tree, GError **error);
void harness_free(Harness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Harness, harness_free)

/* After its last step. May replace the artifact. */
gboolean harness_enforce(Harness *harness, GError **error);

gboolean harness_has(const Harness *harness, const char *file);
gboolean harness_defines_main(const Harness *harness, const char *file);

/* The first of its C or C++ sources with a main function, or NULL. */
const char *harness_main(const Harness *harness);

/* Whether `pattern` is in one of its sources or headers, or in one of the starter's build files. */
gboolean harness_mentions(const Harness *harness, const char *pattern);
gboolean harness_starter_sets(const Harness *harness, const char *pattern);

/* The same build of the starter. NULL if that fails, or if this is it. */
const Build *harness_starter(Harness *harness);

/* These set the student's fault, and return FALSE. */
gboolean harness_refuse(const Harness *harness, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
gboolean harness_refuse_function(const Harness *harness, const char *file, const char *symbol,
                                 GError **error);
