#include "grader/build/build.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/compiler_calls.h"
#include "grader/build/harness.h"
#include "grader/build/includes.h"
#include "grader/build/overlay.h"
#include "grader/build/region_library.h"
#include "grader/intake/workspace.h"
#include "sandbox/tree.h"

#include <fcntl.h>

enum { QUOTED_LINES = 14, LONGEST_COMMAND = 600, LOG_END_BYTES = 8 << 10, LARGEST_LOG = 64 << 10 };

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

gboolean build_is_library(const BuildSpec *spec)
{
    const BuildSystem *system = build_system_of(spec);
    return system->is_library && system->is_library(spec->system.settings);
}

char *build_other_origin(const BuildSpec *spec, const char *path)
{
    const BuildSystem *system = build_system_of(spec);
    return system->other_origin ? system->other_origin(spec->system.settings, path) : NULL;
}

void build_name_command(Build *build, Words command)
{
    g_autofree char *program = g_path_get_basename(*command);
    g_autoptr(GString) line = g_string_new(program);
    while (*++command) {
        g_autofree char *word = text_matches(*command, "^[\\w@%+=:,./-]+$")
                                    ? g_strdup(*command)
                                    : g_shell_quote(*command);
        g_string_append_printf(line, " %s", word);
    }
    g_free(build->command);
    build->command = text_printable(line->str, line->len, LONGEST_COMMAND);
}

static void log_bytes(GString *log, const char *bytes, size_t size)
{
    g_autofree char *text = text_printable(bytes, size, LARGEST_LOG);
    g_string_append(log, text);
    if (*text && !g_str_has_suffix(text, "\n"))
        g_string_append_c(log, '\n');
}

/* Of a long output, both ends: the first error is near one, and the outcome at the other. */
static void log_output(GString *log, GBytes *output)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(output, &size);
    gsize most = (gsize)3 * LOG_END_BYTES;
    if (size > 0)
        log_bytes(log, bytes, size > most ? most - LOG_END_BYTES : size);
    if (size > most) {
        g_string_append_printf(log, "[%zu bytes are left out]\n", size - most);
        log_bytes(log, bytes + size - LOG_END_BYTES, LOG_END_BYTES);
    }
}

static void log_step(Build *build, Words command, const Job *step)
{
    build_name_command(build, command);
    g_string_append_printf(build->log, "$ %s\n", build->command);
    /* cargo's records are for programs; cargo_log_explain adds the messages in them. */
    if (!text_starts_with(step->out, "{\""))
        log_output(build->log, step->out);
    log_output(build->log, step->err);
}

/* The caller frees it. */
static char *finish_log(const Build *build)
{
    const GString *log = build->log;
    if (log->len <= LARGEST_LOG)
        return build_shorten_paths(build, log->str);
    g_autofree char *end = g_utf8_make_valid(log->str + log->len - LARGEST_LOG, -1);
    g_autofree char *text = g_strconcat("[The start is left out]\n", end, NULL);
    return build_shorten_paths(build, text);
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
    if (!region_library_offer_header(jail, &settings, error))
        return NULL;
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
    log_step(build, command, step);
    if (step->report.end == SANDBOX_EXITED)
        return g_steal_pointer(&step);
    g_autofree char *end = job_describe_end(step);
    g_autofree char *log = finish_log(build);
    fault_of_student(error, &(Failure){.cause = CAUSE_BUILD_OVER_LIMIT,
                                       .subject = build->spec->name,
                                       .detail = end,
                                       .log = log,
                                       .is_transient = job_may_be_disturbed(step)});
    return NULL;
}

/* A killed compiler, a full disk or a vanished file can read like any error but one in the code. */
gboolean build_fail(const Build *build, Cause cause, const char *excerpt, GError **error)
{
    g_autofree char *text =
        g_strconcat(excerpt, *excerpt ? "\n" : "", "The command was: ", build->command, NULL);
    g_autofree char *quote = build_shorten_paths(build, text);
    g_autofree char *log = finish_log(build);
    gboolean is_in_code =
        g_regex_match_simple(":\\d+: error|--> \\S+:\\d+", quote, G_REGEX_RAW, 0) &&
        !g_regex_match_simple("No such file|not found|signal|Killed|No space", quote, G_REGEX_RAW,
                              0);
    return fault_of_student(error, &(Failure){.cause = cause,
                                              .subject = build->spec->name,
                                              .quote = quote,
                                              .log = log,
                                              .is_transient = !is_in_code});
}

#define MISSING_PROGRAM \
    "^(?:g?make\\S*|\\S*sh|env): (?:(?:line )?\\d+: )?(\\S+): (?:(?:[Cc]ommand )?not found|No " \
    "such file or directory)$"

/* make's own line only says that something before it failed, so it comes last. ninja prints the
 * compiler's messages on standard output. */
static char *find_first_error(const Job *step)
{
    static const char *const patterns[] = {
        "^error\\b|: (fatal )?error\\b|: Error: |undefined reference|multiple definition|"
        "\\bld\\S*: (cannot|unrecognized)|^CMake Error|^ninja: error",
        MISSING_PROGRAM};
    GBytes *streams[] = {step->err, step->out};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(streams); j++) {
            if (text_has_match(streams[j], patterns[i]))
                return text_excerpt(streams[j], patterns[i], QUOTED_LINES);
        }
    }
    return text_excerpt(g_bytes_get_size(step->err) ? step->err : step->out, NULL, QUOTED_LINES);
}

gboolean build_explain(const Build *build, const Job *step, GError **error)
{
    g_autofree char *excerpt = find_first_error(step);
    g_autoptr(GBytes) first_line = g_bytes_new_static(excerpt, strcspn(excerpt, "\n"));
    g_autofree char *program = text_capture(first_line, MISSING_PROGRAM);
    build_fail(build, CAUSE_BUILD_FAILED, excerpt, error);
    return program && fault_hint(error,
                                 "The grader has no %s. Use the programs that the starter's build "
                                 "uses, or ask the course staff for this one.",
                                 program);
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

/* A workspace's settings would outrank those of a Cargo.toml that is the staff's. */
static gboolean restore_workspace(Build *build, const char *copy, GError **error)
{
    g_autoptr(GPtrArray) theirs = overlay_staff_files(build->spec, build->builder->starter);
    if (build->leaves_workspace || strcmp(build->project, copy) != 0 ||
        g_ptr_array_find_with_equal_func(theirs, "Cargo.toml", g_str_equal, NULL))
        return TRUE;
    char *project = workspace_restore(copy, error);
    if (!project)
        return FALSE;
    g_free(build->project);
    build->project = project;
    return TRUE;
}

static gboolean prepare(Build *build, const char *tree, BuildMode mode, GError **error)
{
    build->job_folder = job_folder_new(build->builder->jail, error);
    if (!build->job_folder)
        return FALSE;
    build->folder = g_build_filename(build->job_folder->path, "build", NULL);
    g_autofree char *copy = g_build_filename(build->folder, "lab", NULL);
    build->project = g_canonicalize_filename(build->spec->dir, copy);
    if (!overlay_tree(build->spec, tree, build->builder->starter, copy, error) ||
        !region_library_add_module(build->builder->starter, copy, error))
        return FALSE;
    if (build->respells_includes)
        includes_respell(copy, build->builder->starter);
    if (build_system_of(build->spec)->has_workspaces && !restore_workspace(build, copy, error))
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
    if (spec->cpu && !build->recording && !compiler_calls_start(build, error))
        return FALSE;
    if (!build_system_of(spec)->run(build, spec->system.settings, error))
        return overlay_explain_missing(spec, tree, build->builder->starter, error);
    /* Linking again leaves a new file, so the artifact is looked at twice. */
    return !harness || (accept_artifact(build, error) && harness_enforce(harness, error));
}

/* Mending waits for a failure, so that it cannot change a build that works as it is. */
static gboolean plan_mending(const Build *failed, Build *plan)
{
    const Failure *failure = fault_get_failure(failed->failure);
    if (!failure || !failure->quote)
        return FALSE;
    g_autofree char *copy = g_build_filename(failed->folder, "lab", NULL);
    if (!plan->respells_includes &&
        text_matches(failure->log, "fatal error: .*(No such file|file not found)"))
        return plan->respells_includes = includes_respell(copy, failed->builder->starter);
    if (!plan->leaves_workspace && strcmp(failed->project, copy) != 0 &&
        text_matches(failure->quote, "for workspace member|believes it's in a workspace"))
        return plan->leaves_workspace = TRUE;
    return FALSE;
}

static Build *attempt(Build plan, const char *tree, BuildMode mode)
{
    Build *build = g_memdup2(&plan, sizeof plan);
    build->log = g_string_new("");
    GError **error = &build->failure;
    if (prepare(build, tree, mode, error) && run(build, tree, mode, error) &&
        job_folder_seal(build->job_folder, build->folder, error) && accept_artifact(build, error))
        return build;
    if (plan_mending(build, &plan)) {
        build_free(build);
        return attempt(plan, tree, mode);
    }
    g_clear_pointer(&build->artifact, g_free);
    g_clear_pointer(&build->job_folder, job_folder_free);
    g_autofree char *message = build->failure->message;
    build->failure->message = build_shorten_paths(build, message);
    return build;
}

Build *build_tree(Builder *builder, const BuildSpec *spec, const char *tree, BuildMode mode)
{
    return attempt((Build){.spec = spec, .builder = builder, .seconds_left = spec->limits.seconds},
                   tree, mode);
}

json_t *build_visit(Builder *builder, const BuildSpec *spec, const char *tree, BuildVisitor *visit,
                    const void *data, GError **error)
{
    Build plan = {.spec = spec, .builder = builder, .seconds_left = spec->limits.seconds};
    for (;;) {
        g_autoptr(Build) build = g_memdup2(&plan, sizeof plan);
        build->log = g_string_new("");
        json_t *result = prepare(build, tree, BUILD_AS_IS, &build->failure)
                             ? visit(build, data, &build->failure)
                             : NULL;
        if (result)
            return result;
        if (!plan_mending(build, &plan)) {
            fault_repeat(error, build->failure);
            return NULL;
        }
    }
}

void build_free(Build *build)
{
    if (build->log)
        g_string_free(build->log, TRUE);
    g_free(build->command);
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
