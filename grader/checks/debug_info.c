#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/checks/check.h"
#include "grader/checks/work_files.h"
#include "grader/rubric/sections.h"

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

/* A file that does the work and is built wrongly, or NULL. */
static json_t *find_weak_file(const Lab *lab, const Build *build, const json_t *reply)
{
    g_autoptr(json_t) work = work_files(lab, build, reply);
    JSON_EACH (unit, work) {
        if (json_get_flag(unit, "bare") || json_is(unit, "optimisation", "0"))
            return json_pack("{sO sb}", "file", json_object_get(unit, "file"), "bare",
                             json_get_flag(unit, "bare"));
    }
    return NULL;
}

/* A Rust library may hold no machine code yet, so the compiler's last word on each option tells. */
static json_t *inspect_flags(const Build *build)
{
    const char *flags = build->debug_flags ? build->debug_flags : "";
    gboolean has_debug_info = text_matches(flags, "debuginfo=(?!0|none|.*debuginfo=)") &&
                              !text_matches(flags, "strip=(?!none|.*strip=)");
    return json_pack("{si so* so}", "own_units", has_debug_info, "optimisation",
                     json_text(build->optimisation), "debug_flags", json_text(flags));
}

static json_t *inspect(const Lab *lab, const Build *build, GError **error)
{
    if (build_is_library(build->spec))
        return inspect_flags(build);
    g_autoptr(json_t) reply = work_inspect(build, error);
    if (!reply)
        return NULL;
    int own_units = 0;
    double own_bytes = 0;
    const char *level = NULL;
    JSON_EACH (unit, json_object_get(reply, "units")) {
        if (is_own(build, unit)) {
            own_units++;
            own_bytes += json_get_number(unit, "bytes");
            level = best_level(level, unit);
        }
    }
    JSON_EACH (unit, json_object_get(reply, "split"))
        level = best_level(level, unit);
    /* A system that knows its own units compiles them alike. */
    gboolean by_file = !build_system_of(build->spec)->owns_unit;
    gboolean has_code =
        !by_file || own_bytes > 0 || json_array_size(json_object_get(reply, "split")) > 0;
    return json_pack("{si so* so* so*}", "own_units", has_code ? own_units : 0, "weak",
                     by_file ? find_weak_file(lab, build, reply) : NULL, "optimisation",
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
    json_t *evidence = inspect(submission->lab, blank, error);
    json_object_set_new(evidence, "settings_alone", json_true());
    return evidence;
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const BuildSpec *spec = ((const DebugInfoSettings *)data)->build;
    g_autoptr(GError) failure = NULL;
    const Build *build = project_build(submission, spec, &failure);
    if (build)
        return inspect(submission->lab, build, error);
    if (fault_kind(failure) == FAULT_STUDENT && build_system_of(spec)->blank_sources)
        return inspect_settings_alone(submission, spec, error);
    fault_repeat(error, failure);
    return NULL;
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const BuildSpec *spec = ((const DebugInfoSettings *)data)->build;
    const char *flags = json_get_text(evidence, "debug_flags");
    const json_t *weak = json_object_get(evidence, "weak");
    if (json_get_number(evidence, "own_units") == 0)
        verdict_set(verdict, 0, "The %s build has no debug information for your code%s%s",
                    spec->name, *flags ? "\nIt is compiled with: " : "", flags);
    else if (json_is(evidence, "optimisation", "0"))
        verdict_set(verdict, 0, "The %s build is not optimised, so its profile would mislead you",
                    spec->name);
    else if (weak)
        verdict_set(verdict, 0, "In the %s build, %s %s", spec->name, json_get_text(weak, "file"),
                    json_get_flag(weak, "bare") ? "has no debug information" : "is not optimised");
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
