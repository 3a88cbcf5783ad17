/*
 * A child process grades, and replaces results.json after each check. Its parent only watches the
 * clock, since Gradescope's own time-out would overwrite the file with a zero. Whether the child
 * ends, crashes or is killed, the file holds all that was graded by then.
 */
#include "grader/platforms/gradescope.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/jail/boundary.h"
#include "grader/measure/grade.h"
#include "grader/measure/prepare.h"
#include "grader/platforms/metadata.h"
#include "grader/report/report.h"
#include "grader/score/score.h"

#include <math.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const double most_margin_seconds = 20;
static const double margin_share = 0.15;

typedef struct {
    char *source;
    char *submission;
    char *results;
    json_t *metadata;
    const Rubric *rubric;
} Visit;

static void visit_clear(Visit *visit)
{
    g_free(visit->source);
    g_free(visit->submission);
    g_free(visit->results);
    json_decref(visit->metadata);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Visit, visit_clear)

/* The harness makes its folders anew at each start, so their modes are set here. */
static Visit open_visit(const char *root)
{
    static const char *const parts[] = {"source", "submission", "results",
                                        "submission_metadata.json"};
    char *paths[G_N_ELEMENTS(parts)];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        paths[i] = g_canonicalize_filename(parts[i], root);
        if (strcmp(parts[i], "results") == 0)
            mkdir(paths[i], 0700);
        chmod(paths[i], 0700);
    }
    chmod(root, 0700);
    Visit visit = {paths[0], paths[1], g_build_filename(paths[2], "results.json", NULL),
                   json_load_file(paths[3], 0, NULL), NULL};
    g_free(paths[2]);
    g_free(paths[3]);
    return visit;
}

static gboolean post(const Visit *visit, json_t *results, gboolean counts, GError **error)
{
    metadata_stamp(results, visit->metadata, counts);
    gboolean saved = json_save(visit->results, results, SAVE_DURABLY, error);
    json_decref(results);
    return saved;
}

/* A rubric's fault may quote its answers, so it goes to the staff's log alone. */
static gboolean post_failure(const Visit *visit, const GError *cause, GError **error)
{
    if (cause)
        g_printerr("perfgrade: %s\n%s\n", cause->message,
                   fault_get_hint(cause) ? fault_get_hint(cause) : "");
    return post(visit,
                json_pack("{sf ss ss ss}", "score", 0.0, "output_format", "text",
                          "stdout_visibility", "hidden", "output",
                          "The autograder could not grade this submission. That is not your fault, "
                          "and this score is provisional: "
                          "please tell the course staff."),
                FALSE, error);
}

static void post_evidence(const json_t *evidence, const Check *check G_GNUC_UNUSED, void *data)
{
    const Visit *visit = data;
    g_autoptr(json_t) dated = json_copy((json_t *)evidence);
    json_object_set_new(dated, "dates", metadata_dates(visit->metadata));
    g_autoptr(json_t) result = score_evidence(visit->rubric, dated);
    post(visit, report_gradescope_object(result), !json_is(result, "status", "error"), NULL);
}

static Lab *open_lab(const Rubric *rubric, const char *root, GError **error)
{
    g_autofree char *store = g_build_filename(rubric->folder, PREPARE_STORE, NULL);
    g_autoptr(Lab) lab = lab_new(rubric, error);
    if (!lab || !lab_use_store(lab, store, error))
        return NULL;
    jail_hide(lab->jail, root);
    return g_steal_pointer(&lab);
}

static void grade(Visit *visit, const char *root, double deadline)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Lab) lab = open_lab(visit->rubric, root, &error);
    GradeRequest request = {.submission.path = visit->submission,
                            .on = visit->rubric->target.ssh,
                            .on_check = post_evidence,
                            .data = visit};
    if (lab)
        lab->deadline = deadline;
    g_autoptr(json_t) evidence = lab ? grade_measure(lab, &request, &error) : NULL;
    if (evidence)
        post_evidence(evidence, NULL, visit);
    else
        post_failure(visit, error, NULL);
}

static void grade_within(Visit *visit, const char *root, double seconds)
{
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, NULL);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_UNBLOCK, &ended, NULL);
        /* A little sooner, so that it can still say what held it up. */
        grade(visit, root, host_seconds() + seconds * (1 - margin_share));
        _exit(0);
    }
    struct timespec patience = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    if (child > 0 && sigtimedwait(&ended, NULL, &patience) < 0)
        kill(child, SIGKILL);
    if (child > 0)
        waitpid(child, NULL, 0);
}

gboolean gradescope_grade(const char *given_root, GError **error)
{
    g_autofree char *root = files_real_path(given_root);
    g_auto(Visit) visit = open_visit(root);
    if (!post_failure(&visit, NULL, error))
        return FALSE;
    g_autoptr(Rubric) rubric = grade_load_rubric(visit.source, error);
    if (!rubric)
        return FALSE;
    visit.rubric = rubric;
    g_autoptr(json_t) refusal = metadata_enforce_limit(&rubric->rate_limit, visit.metadata);
    if (refusal)
        return json_save(visit.results, refusal, SAVE_DURABLY, error);
    g_autoptr(json_t) nothing = json_object();
    post_evidence(nothing, NULL, &visit);
    double timeout = 0;
    if (!g_getenv("TIMEOUT_SECONDS") ||
        !values_parse_number(g_getenv("TIMEOUT_SECONDS"), &timeout) || timeout <= 0)
        timeout = rubric->time_limit;
    grade_within(&visit, root, timeout - fmin(most_margin_seconds, timeout * margin_share));
    return TRUE;
}

gboolean gradescope_prepare(const char *given_root, GError **error)
{
    g_autofree char *root = files_real_path(given_root);
    g_auto(Visit) visit = open_visit(root);
    g_autoptr(Rubric) rubric = grade_load_rubric(visit.source, error);
    g_autoptr(Lab) lab = rubric ? open_lab(rubric, root, error) : NULL;
    return lab && boundary_prove(lab->jail, error) && prepare_lab(lab, !rubric->target.ssh, error);
}
