/* Builds a clean tree in the sandbox. */
#pragma once

#include "grader/base/failure.h"
#include "grader/base/json.h"
#include "grader/build/rust.h"
#include "grader/jail/job.h"

typedef struct {
    Jail *jail;
    const char *rust_version; /* may be NULL */
    gboolean any_rust_will_do;
    const char *starter; /* a clean tree, the source of protected files */
    RustToolchain *rust; /* found on first use */
    enum { RUST_NOT_SOUGHT, RUST_ABSENT, RUST_PRESENT } starter_rust;
} Builder;

const RustToolchain *builder_rust(Builder *builder, GError **error);

typedef struct {
    const BuildSpec *spec;
    Builder *builder;
    JobFolder *job_folder;
    char *folder;       /* all that the build may write; sealed when it is over */
    char *built_in;     /* where that folder was at the time, if the build comes from a store */
    char *project;      /* the build's `dir`, in its copy of the tree */
    char *artifact;     /* set by the build system; NULL after a failure */
    char *optimisation; /* the level that the build system saw, such as "0"; NULL if it saw none */
    char *debug_flags;  /* what it saw about debug information, for messages; may be NULL */
    char *main_source;  /* relative to the project; may be NULL */
    char *target;       /* the name that the build system knows the artifact by; may be NULL */
    GStrv recording;    /* settings for each step, while its calls to compilers are logged */
    gboolean is_relinked; /* the grader compiled the harness and linked the artifact */
    char *compiler_log;   /* cargo's lines that run rustc; may be NULL */
    GString *log; /* each step's command and output, up to a limit; NULL if it comes from a store */
    char *command; /* the last step's */
    gboolean respells_includes;
    gboolean leaves_workspace; /* the crate is built without the workspace that it came in */
    double seconds_left;
    GError *failure;
} Build;

typedef struct Harness Harness;
typedef struct TestRunner TestRunner;

/* A unit of a binary's DWARF. */
typedef struct {
    const char *name;
    const char *folder;
} DebugUnit;

typedef struct {
    Schema schema;
    gboolean (*run)(Build *build, const void *settings, GError **error);
    char *(*program_name)(const void *settings);
    /* The lines that give an optimised build with debug information. */
    char *(*debug_fix)(const void *settings);
    /* Globs for the files that say how to build, as opposed to what. */
    Words settings_files;
    gboolean has_workspaces; /* see intake/workspace.h */
    /* The rest may be NULL. What tells its compiler from another, beyond the C tools. */
    const char *(*toolchain)(Builder *builder);
    gboolean (*owns_unit)(const Build *build, const DebugUnit *unit);
    /* Replaces the sources by ones that compile, so that the build's settings can be judged. */
    gboolean (*blank_sources)(const char *project, GError **error);
    char *(*other_origin)(const void *settings, const char *path);
    /* For a system whose programs the grader cannot link again: refuses what evades the harness. */
    gboolean (*check_harness)(Harness *harness, GError **error);
    gboolean (*is_library)(const void *settings); /* and so neither a program nor an ELF file */
    const TestRunner *tests;
    /* For `init`: the file that marks such a project, and its settings as YAML. `run` then gets
     * the default settings, and builds whatever program there is. */
    const char *marker;
    char *(*suggest)(const Build *build, gboolean profiling);
} BuildSystem;

extern const Schema *const build_systems[];

const BuildSystem *build_system_of(const BuildSpec *spec);

gboolean build_is_library(const BuildSpec *spec);

/* The name of the build that a program at `path` came from, if that is not `spec`; or NULL. */
char *build_other_origin(const BuildSpec *spec, const char *path);

typedef enum { BUILD_AS_IS, BUILD_BLANK_SOURCES } BuildMode;

/* Always returns a build: see its `failure`. */
Build *build_tree(Builder *builder, const BuildSpec *spec, const char *tree, BuildMode mode);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Hands a fresh copy of the tree to `visit`, which takes the build's steps itself. */
typedef json_t *BuildVisitor(Build *build, const void *data, GError **error);
json_t *build_visit(Builder *builder, const BuildSpec *spec, const char *tree, BuildVisitor *visit,
                    const void *data, GError **error);

/* For build systems. Runs a command in the project; a breached limit is an error, a status is not.
 */
Job *build_step(Build *build, Words command, Words environment, GError **error);

/* For build systems. Makes `command` the one that a failure names, in place of the last step. */
void build_name_command(Build *build, Words command);

/* For build systems. Sets the student's fault for a failed step, quoting its first real error. */
gboolean build_explain(const Build *build, const Job *step, GError **error);
gboolean build_fail(const Build *build, Cause cause, const char *excerpt, GError **error);

/* For build systems. Runs the one step that makes `artifact`, a path in the project. */
gboolean build_artifact_with(Build *build, Words command, const char *artifact, GError **error);

/* For build systems. As build_step, but any failure is an error. */
gboolean build_require_step(Build *build, Words command, GError **error);
gboolean build_require_programs(const Build *build, Words names, GError **error);

/* The level of the last -O among a compiler's flags, each of which follows a space. */
char *build_level_in_flags(const char *flags);

/* `text` without the sandbox's folders, which mean nothing to a student. The caller frees it. */
char *build_shorten_paths(const Build *build, const char *text);
