#include "grader/measure/grade.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/jail/boundary.h"
#include "grader/measure/remote.h"
#include "grader/measure/target.h"
#include "grader/score/score.h"

typedef struct {
    const GradeRequest *request;
    Project *submission;
    json_t *evidence;
    json_t *measured;
    GError *wrong_host; /* why this machine must not run the program */
} Grading;

Rubric *grade_load_rubric(const char *path, GError **error)
{
    return rubric_load(path, (Vocabulary){build_systems, check_kinds}, error);
}

static void measure_check(Grading *grading, const Check *check)
{
    const GradeRequest *request = grading->request;
    const Rubric *rubric = grading->submission->lab->rubric;
    if (json_object_get(grading->measured, check->id))
        return;
    for (Words id = check->needs; id && *id; id++)
        measure_check(grading, rubric_find_check(rubric, *id));
    gboolean runs_program = check->workloads->len > 0;
    if (score_is_blocked(rubric, check, grading->measured) ||
        (runs_program && request->on && !grading->wrong_host))
        return;
    g_autoptr(GError) error =
        runs_program && grading->wrong_host ? g_error_copy(grading->wrong_host) : NULL;
    grading->submission->earlier = json_object_get(request->earlier, check->id);
    json_t *evidence =
        error ? NULL
              : check_kind_of(check)->measure(grading->submission, check->kind.settings, &error);
    json_object_set_new(grading->measured, check->id, evidence ? evidence : fault_to_json(error));
    if (request->on_check)
        request->on_check(grading->evidence, check, request->data);
}

/* The cheapest go first, so that a student hears of them at once, and a time-out loses the least.
 */
static int cost_rank(const Check *check)
{
    if (check->builds->len == 0)
        return 0;
    if (check_kind_of(check)->reads)
        return 1;
    return check_kind_of(check)->wants_more ? 3 : 2;
}

static void measure_checks(Grading *grading)
{
    const Rubric *rubric = grading->submission->lab->rubric;
    Words only = grading->request->only;
    for (int rank = 0; rank <= 3; rank++) {
        for (guint i = 0; i < rubric->checks->len; i++) {
            const Check *check = rubric->checks->pdata[i];
            if (cost_rank(check) == rank && (!only || g_strv_contains(only, check->id)))
                measure_check(grading, check);
        }
    }
}

/* Without white space, so that a copy is still one after it was formatted anew. */
static json_t *digest_of_changes(const Project *submission)
{
    g_autoptr(GRegex) source =
        g_regex_new("\\.(rs|c|cc|cpp|cxx|h|hpp|f90|s)$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) files = files_list(submission->tree);
    g_autoptr(GString) code = g_string_new("");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(submission->tree, files->pdata[i], NULL);
        g_autofree char *original =
            g_build_filename(submission->lab->starter->tree, files->pdata[i], NULL);
        g_autoptr(GBytes) content =
            g_regex_match(source, path, 0, NULL) && !files_same_content(path, original)
                ? files_map(path, NULL)
                : NULL;
        for (LineReader all = content ? text_lines(content) : (LineReader){0};
             all.at < all.end && code->len < 1 << 20; all.at++) {
            if (!g_ascii_isspace(*all.at))
                g_string_append_c(code, *all.at);
        }
    }
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, code->str, (gssize)code->len);
    return code->len ? json_string(digest) : NULL;
}

static void measure_tree(Lab *lab, const GradeRequest *request, char *tree, json_t *evidence)
{
    g_autoptr(Project) submission = project_new(lab, tree, NULL);
    g_autoptr(GError) wrong_host = NULL;
    Grading grading = {request, submission, evidence,
                       request->known ? json_copy((json_t *)request->known) : json_object(), NULL};
    json_object_set_new(evidence, "checks", grading.measured);
    json_object_set_new(evidence, "sources", digest_of_changes(submission));
    json_decref(submission->notes);
    submission->notes = json_incref(json_object_get(evidence, "notes"));
    if (request->on) {
        measure_checks(&grading);
        remote_measure(submission, request->on, request->earlier, evidence, &wrong_host);
    } else if (!request->own_code) {
        target_check_host(&lab->rubric->target, &wrong_host);
    }
    grading.wrong_host = wrong_host;
    measure_checks(&grading);
}

static gboolean guard(Lab *lab, const GradeRequest *request, GError **error)
{
    if (request->guarded)
        return TRUE;
    if (request->own_code) {
        boundary_make_do(lab->jail);
        return TRUE;
    }
    jail_hide_with_neighbours(lab->jail, request->submission.path);
    return boundary_prove(lab->jail, error);
}

json_t *grade_measure(Lab *lab, const GradeRequest *request, GError **error)
{
    if (!guard(lab, request, error))
        return NULL;
    json_t *evidence = json_pack("{s[] so so so*}", "notes", "host", host_describe(), "sandbox",
                                 boundary_describe(lab->jail), "only",
                                 request->only ? json_from_strings(request->only) : NULL);
    g_autoptr(GError) unopened = NULL;
    progress_show("Unpacking");
    char *tree = intake_submission(lab->jail, &request->submission, lab->starter->tree,
                                   json_object_get(evidence, "notes"), &unopened);
    if (tree)
        measure_tree(lab, request, tree, evidence);
    else
        json_object_set_new(evidence, "fault", fault_to_json(unopened));
    progress_clear();
    return evidence;
}
