#include "grader/build/build.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/harness.h"
#include "grader/build/overlay.h"
#include "sandbox/tree.h"

#include <fcntl.h>

enum { QUOTED_LINES = 14 };

const BuildSystem *build_system_of(const BuildSpec *spec)
{
    return (const BuildSystem *)spec->system.schema;
}

const RustToolchain *builder_rust(Builder *builder, GError **error)
{
    if (!builder->rust && !(builder->rust = rust_find(builder->jail, builder->rust_version, error)))
        return NULL;
    if (builder->any_rust_will_do || rust_is_version(builder->rust, builder->rust_version))
        return builder->rust;
    fault(error, FAULT_HOST, "The lab needs Rust %s, and this host has %s", builder->rust_version,
          builder->rust->version);
    fault_hint(error, "Install it with: rustup toolchain install %s", builder->rust_version);
    return NULL;
}

char *build_other_origin(const BuildSpec *spec, const char *path)
{
    const BuildSystem *system = build_system_of(spec);
    return system->other_origin ? system->other_origin(spec->system.settings, path) : NULL;
}

Job *build_step(Build *build, Words command, Words environment, GError **error)
{
    Jail *jail = build->builder->jail;
    g_auto(GStrv) resolved = g_strdupv((char **)command);
    if (!strchr(*command, '/')) {
        g_autofree char *name = resolved[0];
        resolved[0] = jail_find_program(jail, name, error);
        if (!resolved[0]) {
            resolved[0] = g_steal_pointer(&name);
            return NULL;
        }
    }
    g_auto(GStrv) given = words_join(environment, build->spec->env);
    g_auto(GStrv) settings = words_join((Words)given, (Words)build->recording);
    JobSpec spec = {
        .policy = JOB_BUILD,
        .job_folder = build->job_folder,
        .command = (Words)resolved,
        .environment = (Words)settings,
        .writable = build->folder,
        .directory = build->project,
        .limits = build->spec->limits,
    };
    spec.limits.seconds = MAX(build->seconds_left, 0);
    g_autoptr(Job) step = job_run(jail, &spec, error);
    if (!step)
        return NULL;
    build->seconds_left -= step->report.own_seconds;
    step->limits = build->spec->limits;
    if (step->report.end == SANDBOX_EXITED)
        return g_steal_pointer(&step);
    g_autofree char *end = job_describe_end(step);
    fault_of_student(error, &(Failure){.cause = CAUSE_BUILD_OVER_LIMIT,
                                       .subject = build->spec->name,
                                       .detail = end,
                                       .is_transient = job_may_be_disturbed(step)});
    return NULL;
}

/* A killed compiler, a full disk or a vanished file can read like any error but one in the code. */
gboolean build_fail(const Build *build, Cause cause, const char *log, GError **error)
{
    g_autofree char *quote = build_shorten_paths(build, log);
    gboolean is_in_code =
        g_regex_match_simple(":\\d+: error|--> \\S+:\\d+", quote, G_REGEX_RAW, 0) &&
        !g_regex_match_simple("No such file|not found|signal|Killed|No space", quote, G_REGEX_RAW,
                              0);
    return fault_of_student(error, &(Failure){.cause = cause,
                                              .subject = build->spec->name,
                                              .quote = quote,
                                              .is_transient = !is_in_code});
}

gboolean build_explain(const Build *build, const Job *step, GError **error)
{
    static const char first_error[] =
        "^error\\b|: (fatal )?error\\b|undefined reference|"
        "multiple definition|^CMake Error|^make.*\\*\\*\\*|^ninja: error";
    /* ninja prints the compiler's messages on standard output. */
    gboolean on_stdout = g_bytes_get_size(step->err) == 0;
    g_autofree char *excerpt =
        text_excerpt(on_stdout ? step->out : step->err, first_error, QUOTED_LINES);
    return build_fail(build, CAUSE_BUILD_FAILED, excerpt, error);
}

gboolean build_artifact_with(Build *build, Words command, const char *artifact, GError **error)
{
    build->artifact = g_build_filename(build->project, artifact, NULL);
    files_remove(build->artifact); /* one that was handed in proves nothing */
    return build_require_step(build, command, error);
}

gboolean build_require_step(Build *build, Words command, GError **error)
{
    g_autoptr(Job) step = build_step(build, command, NULL, error);
    return step && (job_succeeded(step) || build_explain(build, step, error));
}

gboolean build_require_programs(const Build *build, Words names, GError **error)
{
    for (; *names; names++) {
        g_autofree char *path = jail_find_program(build->builder->jail, *names, error);
        if (!path)
            return FALSE;
    }
    return TRUE;
}

char *build_level_in_flags(const char *flags)
{
    const char *last = g_strrstr(flags, " -O");
    if (!last)
        return g_strdup("0");
    size_t length = strcspn(last + strlen(" -O"), " ");
    return length ? g_strndup(last + strlen(" -O"), length) : g_strdup("1");
}

static TreeStep set_time(int parent, const char *name, const struct stat *info G_GNUC_UNUSED,
                         void *times)
{
    utimensat(parent, name, times, AT_SYMLINK_NOFOLLOW);
    return TREE_ENTER;
}

/* One time for all, just past: to make and ninja, the order of copying then means nothing. */
static void level_times(const char *tree)
{
    struct timespec past = {.tv_sec = time(NULL) - 2};
    tree_walk(AT_FDCWD, tree, set_time, (struct timespec[]){past, past});
}

static gboolean prepare(Build *build, const char *tree, BuildMode mode, GError **error)
{
    build->job_folder = job_folder_new(build->builder->jail, error);
    if (!build->job_folder)
        return FALSE;
    build->folder = g_build_filename(build->job_folder->path, "build", NULL);
    g_autofree char *copy = g_build_filename(build->folder, "lab", NULL);
    build->project = g_canonicalize_filename(build->spec->dir, copy);
    if (!overlay_tree(build->spec, tree, build->builder->starter, copy, error))
        return FALSE;
    if (mode == BUILD_BLANK_SOURCES &&
        !build_system_of(build->spec)->blank_sources(build->project, error))
        return FALSE;
    level_times(copy);
    return job_folder_hand_over(build->job_folder, build->folder, error);
}

/* The build chose this path and all that lies along it. */
static gboolean accept_artifact(Build *build, GError **error)
{
    g_autofree char *claimed = g_steal_pointer(&build->artifact);
    g_autofree char *real = files_real_path(claimed);
    const char *relative = files_relative_to(build->folder, real);
    if (relative && files_is_beneath(build->folder, relative)) {
        build->artifact = g_steal_pointer(&real);
        return TRUE;
    }
    g_autofree char *name = g_path_get_basename(claimed);
    return fault_of_student(error, &(Failure){.cause = CAUSE_NO_ARTIFACT,
                                              .subject = build->spec->name,
                                              .detail = name,
                                              .is_transient = TRUE});
}

char *build_shorten_paths(const Build *build, const char *text)
{
    GString *message = g_string_new(text);
    const char *folders[] = {build->project, build->folder};
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && folders[i]; i++) {
        g_autofree char *prefix = g_strconcat(folders[i], "/", NULL);
        g_string_replace(message, prefix, "", 0);
        g_string_replace(message, folders[i], ".", 0);
    }
    return g_string_free(message, FALSE);
}

static gboolean run(Build *build, const char *tree, BuildMode mode, GError **error)
{
    const BuildSpec *spec = build->spec;
    g_autoptr(Harness) harness = NULL;
    if (mode == BUILD_AS_IS && (spec->protect || spec->take) &&
        !(harness = harness_new(build, tree, error)))
        return FALSE;
    if (!build_system_of(spec)->run(build, spec->system.settings, error))
        return overlay_explain_missing(spec, tree, build->builder->starter, error);
    /* Linking again leaves a new file, so the artifact is looked at twice. */
    return !harness || (accept_artifact(build, error) && harness_enforce(harness, error));
}

Build *build_tree(Builder *builder, const BuildSpec *spec, const char *tree, BuildMode mode)
{
    Build *build = g_new(Build, 1);
    *build = (Build){.spec = spec, .builder = builder, .seconds_left = spec->limits.seconds};
    GError **error = &build->failure;
    if (prepare(build, tree, mode, error) && run(build, tree, mode, error) &&
        job_folder_seal(build->job_folder, build->folder, error) && accept_artifact(build, error))
        return build;
    g_clear_pointer(&build->artifact, g_free);
    g_clear_pointer(&build->job_folder, job_folder_free);
    g_autofree char *message = build->failure->message;
    build->failure->message = build_shorten_paths(build, message);
    return build;
}

void build_free(Build *build)
{
    g_clear_pointer(&build->job_folder, job_folder_free);
    g_clear_error(&build->failure);
    g_free(build->folder);
    g_free(build->built_in);
    g_free(build->project);
    g_free(build->artifact);
    g_free(build->optimisation);
    g_free(build->debug_flags);
    g_free(build->main_source);
    g_free(build->target);
    g_free(build->compiler_log);
    g_strfreev(build->recording);
    g_free(build);
}
