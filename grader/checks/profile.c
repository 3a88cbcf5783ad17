#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/checks/check.h"
#include "grader/intake/lookup.h"
#include "grader/jail/worker.h"
#include "grader/rubric/sections.h"

typedef struct {
    const char *file;
    const BuildSpec *build;
    unsigned min_samples;
} ProfileSettings;

static char *program_of(const BuildSpec *build)
{
    return build_system_of(build)->program_name(build->system.settings);
}

/* A browser or an editor may have unpacked the file, and dropped its .gz. */
static json_t *read_profile(const Project *project, const ProfileSettings *settings, GError **error)
{
    g_autofree char *unpacked = g_strndup(
        settings->file, strlen(settings->file) - (g_str_has_suffix(settings->file, ".gz") ? 3 : 0));
    g_autoptr(GPtrArray) files =
        lookup_matches(project->tree, (const char *const[]){settings->file, unpacked, NULL});
    if (files->len == 0)
        return (json_t *)lookup_required(project->tree, (const char *const[]){settings->file, NULL},
                                         error);
    const char *file = files->pdata[files->len - 1];
    g_autofree char *path = g_build_filename(project->tree, file, NULL);
    g_autofree char *program = program_of(settings->build);
    g_autoptr(json_t) request =
        json_pack("{so so}", "name", json_text(file), "program", json_text(program));
    WorkerCall call = {.task = "profile",
                       .subject = file,
                       .request = request,
                       .files = (const char *const[]){path, NULL}};
    return lookup_check_content(project->tree, file, error)
               ? worker_call(project->lab->jail, &call, error)
               : NULL;
}

static json_t *measure(Project *submission, const void *settings, GError **error)
{
    progress_show("Reading the profile");
    json_t *evidence = read_profile(submission, settings, error);
    g_autoptr(json_t) starters =
        evidence ? read_profile(submission->lab->starter, settings, NULL) : NULL;
    if (starters && json_is(starters, "digest", json_get_text(evidence, "digest")))
        json_object_set_new(evidence, "from_starter", json_true());
    return evidence;
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const ProfileSettings *settings = data;
    const BuildSystem *system = build_system_of(settings->build);
    const json_t *found = json_object_get(evidence, "program");
    g_autofree char *program = program_of(settings->build);
    g_autofree char *origin =
        system->other_origin
            ? system->other_origin(settings->build->system.settings, json_get_text(found, "path"))
            : NULL;
    double samples = json_get_number(found, "samples");
    if (json_get_flag(evidence, "from_starter"))
        verdict_set(verdict, 0, "%s is the starter's copy", settings->file);
    else if (!found && json_object_get(evidence, "other_program"))
        verdict_set(verdict, 0, "%s is a profile of %s, not of %s", settings->file,
                    json_get_text(evidence, "other_program"), program);
    else if (samples < settings->min_samples)
        verdict_set(verdict, 0, "%s is too short: it has %.0f samples in %s, and needs %u",
                    settings->file, samples, program, settings->min_samples);
    else if (origin)
        verdict_set(verdict, 0.5, "%s was recorded from the %s build, not the %s build",
                    settings->file, origin, settings->build->name);
    else
        verdict_set(verdict, 1, "%s has %.0f samples in %s", settings->file, samples, program);
    if (verdict->share < 1)
        verdict_hint(verdict, "Record a whole run of %s, from the %s build.", program,
                     settings->build->name);
    verdict->data = json_pack("{ss sI s[]}", "kind", json_get_text(evidence, "kind"), "samples",
                              (json_int_t)json_get_number(evidence, "samples"), "functions");
}

const CheckKind profile_check = {
    .schema =
        {
            .key = "profile",
            .fields =
                (const Field[]){
                    FIELD(ProfileSettings, file, read_path, OPTIONAL),
                    FIELD(ProfileSettings, build, read_build_name, REQUIRED),
                    FIELD(ProfileSettings, min_samples, read_count, OPTIONAL),
                    {0},
                },
            .size = sizeof(ProfileSettings),
            .defaults = &(const ProfileSettings){.file = "profile.json.gz", .min_samples = 10},
        },
    .measure = measure,
    .score = score,
};
