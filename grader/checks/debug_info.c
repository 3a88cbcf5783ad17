#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/checks/check.h"
#include "grader/intake/lookup.h"
#include "grader/jail/worker.h"
#include "grader/rubric/sections.h"

enum { MOST_SPLIT_FILES = 32 };

typedef struct {
    const BuildSpec *build;
} DebugInfoSettings;

/* Libraries bring debug information of their own, which says nothing of the student's build. */
static gboolean is_own(const Build *build, const json_t *described)
{
    DebugUnit unit = {json_get_text(described, "name"), json_get_text(described, "folder")};
    const BuildSystem *system = build_system_of(build->spec);
    if (system->owns_unit)
        return system->owns_unit(build, &unit);
    /* -ffile-prefix-map leaves a relative folder. */
    return files_relative_to(build->built_in ? build->built_in : build->folder, unit.folder) ||
           strcmp(unit.folder, ".") == 0;
}

/* One file may be left unoptimised on purpose, as a harness often is. */
static const char *best_level(const char *level, const json_t *unit)
{
    gboolean tells = *json_get_text(unit, "optimisation") != '\0';
    return tells && (!level || strcmp(level, "0") == 0) ? json_get_text(unit, "optimisation")
                                                        : level;
}

static GStrv files_to_inspect(const Build *build)
{
    g_autoptr(GPtrArray) split =
        lookup_matches(build->folder, (const char *const[]){"**.dwo", NULL});
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_strv_builder_add(files, build->artifact);
    for (guint i = 0; i < MIN(split->len, MOST_SPLIT_FILES); i++) {
        g_autofree char *path = g_build_filename(build->folder, split->pdata[i], NULL);
        g_strv_builder_add(files, path);
    }
    return g_strv_builder_end(files);
}

static json_t *inspect(const Build *build, GError **error)
{
    g_auto(GStrv) files = files_to_inspect(build);
    WorkerCall call = {.task = "dwarf", .subject = "The built program", .files = (Words)files};
    g_autoptr(json_t) reply = worker_call(build->builder->jail, &call, error);
    if (!reply)
        return NULL;
    int own_units = 0;
    const char *level = NULL;
    JSON_EACH (unit, json_object_get(reply, "units")) {
        if (is_own(build, unit)) {
            own_units++;
            level = best_level(level, unit);
        }
    }
    JSON_EACH (unit, json_object_get(reply, "split"))
        level = best_level(level, unit);
    return json_pack("{si so* so*}", "own_units", own_units, "optimisation",
                     json_text(level ? level : build->optimisation), "debug_flags",
                     json_text(build->debug_flags));
}

static json_t *inspect_settings_alone(Project *submission, const BuildSpec *spec, GError **error)
{
    progress_show("Checking the %s build's settings", spec->name);
    g_autoptr(Build) blank =
        build_tree(&submission->lab->builder, spec, submission->tree, BUILD_BLANK_SOURCES);
    if (blank->failure) {
        fault_repeat(error, blank->failure);
        return NULL;
    }
    json_t *evidence = inspect(blank, error);
    json_object_set_new(evidence, "settings_alone", json_true());
    return evidence;
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const BuildSpec *spec = ((const DebugInfoSettings *)data)->build;
    g_autoptr(GError) failure = NULL;
    const Build *build = project_build(submission, spec, &failure);
    if (build)
        return inspect(build, error);
    if (fault_kind(failure) == FAULT_STUDENT && build_system_of(spec)->blank_sources)
        return inspect_settings_alone(submission, spec, error);
    fault_repeat(error, failure);
    return NULL;
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const BuildSpec *spec = ((const DebugInfoSettings *)data)->build;
    const char *flags = json_get_text(evidence, "debug_flags");
    if (json_get_number(evidence, "own_units") == 0)
        verdict_set(verdict, 0, "The %s build has no debug information for your code%s%s",
                    spec->name, *flags ? "\nIt is compiled with: " : "", flags);
    else if (json_is(evidence, "optimisation", "0"))
        verdict_set(verdict, 0, "The %s build is not optimised, so its profile would mislead you",
                    spec->name);
    else
        verdict_set(verdict, 1, "The %s build is optimised and has debug information%s", spec->name,
                    json_get_flag(evidence, "settings_alone")
                        ? ", by its settings; your code does not compile"
                        : "");
    if (verdict->share < 1)
        verdict->hint = build_system_of(spec)->debug_fix(spec->system.settings);
}

const CheckKind debug_info_check = {
    .schema =
        {
            .key = "debug_info",
            .fields =
                (const Field[]){FIELD(DebugInfoSettings, build, read_build_name, REQUIRED), {0}},
            .size = sizeof(DebugInfoSettings),
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
    .cost = COST_RUNNING,
};
