/*
 * A child process grades, and posts after each check. Its parent only watches the clock, since a
 * platform's own time-out scores a zero. Whether the child ends, crashes or is killed, all that was
 * graded by then is posted.
 */
#include "grader/platforms/runtime.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/measure/measure.h"
#include "grader/measure/prepare.h"
#include "grader/score/disclose.h"

#include <math.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const double most_margin_seconds = 20;
static const double margin_share = 0.15;

typedef struct {
    const Platform *platform;
    const Rubric *rubric;
} Grading;

static gint64 wait_after(const RateLimit *limit, const GArray *counted, gint64 now)
{
    if (limit->submissions == 0 || counted->len < limit->submissions)
        return 0;
    gint64 oldest = g_array_index(counted, gint64, counted->len - limit->submissions);
    return (gint64)ceil(fmax(limit->per - (double)(now - oldest), 0));
}

static int by_time(gconstpointer a, gconstpointer b)
{
    return (((const Attempt *)a)->time > ((const Attempt *)b)->time) -
           (((const Attempt *)a)->time < ((const Attempt *)b)->time);
}

/* By the submissions' own times and never the clock, so that a regrade gives the same answer. Which
 * earlier ones were refused is worked out anew, since a platform may not say. */
gint64 runtime_rate_limit_wait(const RateLimit *limit, const GArray *attempts, gint64 now)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)attempts);
    g_autoptr(GArray) counted = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_array_sort(sorted, by_time);
    for (guint i = 0; i < sorted->len; i++) {
        const Attempt *attempt = &g_array_index(sorted, Attempt, i);
        if (attempt->counts && attempt->time < now &&
            wait_after(limit, counted, attempt->time) == 0)
            g_array_append_val(counted, attempt->time);
    }
    return wait_after(limit, counted, now);
}

static void post_evidence(const Evidence *evidence, const Check *check G_GNUC_UNUSED, void *data)
{
    const Grading *grading = data;
    g_autoptr(Result) result = score_evidence(grading->rubric, evidence,
                                              &(Adjustments){.dates = grading->platform->dates});
    grading->platform->post(grading->platform->data, result, NULL);
}

/* Without a deadline, it only prepares. */
static gboolean use_lab(Grading *grading, double deadline, GError **error)
{
    const Platform *platform = grading->platform;
    g_autofree char *store = g_build_filename(platform->lab, ".perfgrade", "store", NULL);
    LabOptions options = {.store = store,
                          .on = grading->rubric->target.ssh,
                          .hidden = (const char *const[]){platform->root, NULL},
                          .is_copy = TRUE,
                          .deadline = deadline};
    g_autoptr(Lab) lab = lab_open(grading->rubric, &options, error);
    if (!lab || deadline == 0)
        return lab && prepare_lab(lab, error);
    g_autoptr(Evidence) evidence = evidence_new();
    MeasureRequest request = {
        .submission.path = platform->submission, .on_fact = post_evidence, .data = grading};
    measure_submission(lab, &request, evidence);
    g_autoptr(Result) result = score_evidence(grading->rubric, evidence, NULL);
    RESULT_EACH (check, result) {
        if (check->status == CHECK_ERROR)
            g_printerr("perfgrade: %s: %s\n", check->check->id, check->verdict.message);
    }
    return TRUE;
}

static _Noreturn void be_grader(Grading *grading, double deadline)
{
    g_autoptr(GError) error = NULL;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A rubric's fault may quote its answers, so it goes to the staff's log alone. */
    if (!use_lab(grading, deadline, &error)) {
        g_printerr("perfgrade: %s\n%s\n", error->message,
                   fault_get_hint(error) ? fault_get_hint(error) : "");
        grading->platform->post(grading->platform->data, NULL, NULL);
    }
    _exit(0);
}

static void grade_within(Grading *grading, double seconds)
{
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, NULL);
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_UNBLOCK, &ended, NULL);
        /* A little sooner, so that it can still say what held it up. */
        be_grader(grading,
                  host_seconds() + seconds - fmin(most_margin_seconds / 4, seconds * margin_share));
    }
    struct timespec patience = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    if (child > 0 && sigtimedwait(&ended, NULL, &patience) < 0)
        kill(child, SIGKILL);
    if (child > 0)
        waitpid(child, NULL, 0);
}

gboolean runtime_grade(const Platform *platform, GError **error)
{
    g_autoptr(Rubric) rubric = platform->post(platform->data, NULL, error)
                                   ? check_load_rubric(platform->lab, error)
                                   : NULL;
    if (!rubric)
        return FALSE;
    const RateLimit *limit = &rubric->rate_limit;
    gint64 wait = runtime_rate_limit_wait(limit, platform->attempts, platform->dates.submitted);
    if (wait > 0) {
        g_autofree char *message =
            g_strdup_printf("This submission was not graded: the limit is %u in %g minutes. Your "
                            "score stays that of the one before. "
                            "Submit again in %" G_GINT64_FORMAT " minutes.",
                            limit->submissions, limit->per / 60, wait / 60 + 1);
        g_autoptr(Result) ungraded = score_evidence(rubric, NULL, NULL);
        g_autoptr(Result) shown = disclose(ungraded, AUDIENCE_PLATFORM);
        return platform->refuse(platform->data, message, shown->conceals_total, error);
    }
    Grading grading = {platform, rubric};
    g_autoptr(Evidence) nothing = evidence_new();
    post_evidence(nothing, NULL, &grading);
    double timeout = platform->seconds > 0 ? platform->seconds : rubric->time_limit;
    grade_within(&grading, timeout - fmin(most_margin_seconds, timeout * margin_share));
    return TRUE;
}

gboolean runtime_prepare(const Platform *platform, GError **error)
{
    g_autoptr(Rubric) rubric = check_load_rubric(platform->lab, error);
    return rubric && use_lab(&(Grading){platform, rubric}, 0, error);
}
