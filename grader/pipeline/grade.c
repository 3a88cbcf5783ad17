#include "grader/pipeline/grade.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/intake/intake.h"
#include "grader/jail/boundary.h"
#include "grader/pipeline/score.h"

Rubric *grade_load_rubric(const char *path, GError **error)
{
    return rubric_load(path, (Vocabulary){build_systems, check_kinds}, error);
}

static void measure_check(Project *submission, const Check *check, json_t *measured)
{
    const Rubric *rubric = submission->lab->rubric;
    if (json_object_get(measured, check->id))
        return;
    for (Words id = check->needs; id && *id; id++)
        measure_check(submission, rubric_find_check(rubric, *id), measured);
    if (score_is_blocked(rubric, check, measured))
        return;
    g_autoptr(GError) error = NULL;
    json_t *evidence = check_kind_of(check)->measure(submission, check->kind.settings, &error);
    json_object_set_new(measured, check->id, evidence ? evidence : fault_to_json(error));
}

static void measure_submission(Lab *lab, const GradeRequest *request, json_t *evidence)
{
    g_autoptr(GError) error = NULL;
    json_t *notes = json_object_get(evidence, "notes");
    progress_show("Unpacking");
    char *tree =
        intake_submission(lab->jail, request->submission, lab->starter->tree, notes, &error);
    if (!tree) {
        json_object_set_new(evidence, "fault", fault_to_json(error));
        return;
    }
    g_autoptr(Project) submission = project_new(lab, tree, NULL);
    json_t *measured = json_object();
    json_object_set_new(evidence, "checks", measured);
    for (guint i = 0; i < lab->rubric->checks->len; i++)
        measure_check(submission, lab->rubric->checks->pdata[i], measured);
    json_array_extend(notes, submission->notes);
}

json_t *grade_measure(Lab *lab, const GradeRequest *request, GError **error)
{
    if (request->own_code) {
        boundary_make_do(lab->jail);
    } else {
        jail_hide_with_neighbours(lab->jail, request->submission);
        if (!boundary_prove(lab->jail, error))
            return NULL;
    }
    json_t *evidence = json_pack("{s[] so so}", "notes", "host", host_describe(), "sandbox",
                                 boundary_describe(lab->jail));
    measure_submission(lab, request, evidence);
    progress_clear();
    return evidence;
}
