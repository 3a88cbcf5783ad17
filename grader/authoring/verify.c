#include "grader/authoring/verify.h"

#include "grader/authoring/answers.h"
#include "grader/authoring/findings.h"
#include "grader/authoring/shortcuts.h"
#include "grader/base/host.h"
#include "grader/measure/measure.h"
#include "grader/score/score.h"
#include "grader/workload/mpi.h"

#include <math.h>

enum { MOST_SEEDS = 4 };

/* Gradescope's smallest machine gives half a core. */
static const double slower_host = 2;
/* Full marks should not need the solution's every trick, nor its luck. */
static const double share_of_solution = 0.7;
static const double curve_start = 1.2;
static const double least_gain = 1.1;

static Result *grade_tree(Lab *lab, const char *folder, double *slowest)
{
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(Evidence) evidence = evidence_new();
    measure_submission(lab, &(MeasureRequest){.submission.path = folder}, evidence);
    *slowest = fmax(*slowest, g_timer_elapsed(timer, NULL));
    return score_evidence(lab->rubric, evidence, NULL);
}

static void judge_solution(const Result *result, json_t *findings)
{
    size_t before = json_array_size(findings);
    RESULT_EACH (check, result) {
        if (check_result_falls_short(check))
            findings_add(findings, "solution", FINDING_SHORT, check->verdict.hint,
                         "%s earns %g of %g: %s", check->check->id, check->score,
                         check->check->points, check->verdict.message);
    }
    if (json_array_size(findings) == before)
        findings_add(findings, "solution", FINDING_OK, NULL, "It earns full marks%s",
                     result->status == GRADE_PROVISIONAL ? ", but for what a person grades" : "");
}

static void judge_starter(const Result *result, json_t *findings)
{
    g_autoptr(GString) earning = g_string_new("");
    gboolean lacks = FALSE;
    RESULT_EACH (check, result) {
        if (check->status == CHECK_ERROR)
            findings_add(findings, "starter", FINDING_SHORT, check->verdict.hint, "%s: %s",
                         check->check->id, check->verdict.message);
        if (check->score > 0 || check->status == CHECK_PASSED)
            g_string_append_printf(earning, "%s%s",
                                   earning->len ? ", " : ", from: ", check->check->id);
        lacks |= check->status != CHECK_PENDING && !check->check->extra_credit &&
                 check->score < check->check->points;
    }
    findings_add(findings, "starter", lacks ? FINDING_OK : FINDING_SHORT,
                 lacks ? NULL : "Add a check that takes work to pass.",
                 "Unchanged, it earns %g of %g%s", result->score, result->max_score, earning->str);
}

/* Down to two digits, or to one decimal. */
static double round_down(double ratio)
{
    double scale = pow(10, fmax(1, 1 - floor(log10(ratio))));
    return floor(ratio * scale + 1e-9) / scale;
}

static void suggest_curve(const CheckResult *solved, const CheckResult *started, json_t *findings)
{
    const Check *check = solved->check;
    const CheckKind *kind = check_kind_of(check);
    double reached = solved->verdict.ratio.lowest;
    /* A starter that has no ratio counts as half as good. */
    double base =
        started->verdict.ratio.value > 0 ? ratio_whole(&started->verdict.ratio) : reached / 2;
    if (kind->runs_starter && kind->runs_starter(check->kind.settings))
        base = 1;
    double start = round_down(base * curve_start);
    double top = round_down(base + (reached - base) * share_of_solution);
    if (top > start)
        findings_add(findings, "curve", FINDING_OK, NULL,
                     "%s: the solution reaches %.2fx, which suggests curve: {%g: 0, %g: 1}",
                     check->id, reached, start, top);
    else if (reached > base * least_gain)
        findings_add(findings, "curve", FINDING_OK, NULL,
                     "%s: the solution reaches %.2fx, which suggests curve: {%.3g: 0, %.3g: 1}",
                     check->id, reached, base + (reached - base) * (1 - share_of_solution),
                     base + (reached - base) * share_of_solution);
    else
        findings_add(
            findings, "curve", FINDING_ABSENT, NULL,
            "%s: the solution reaches %.2fx and the starter %.2fx, so no curve can tell them apart",
            check->id, reached, base);
}

static void suggest_curves(const Result *solved, const Result *started, json_t *findings)
{
    RESULT_EACH (check, solved) {
        const Ratio *ratio = &check->verdict.ratio;
        if (ratio->is_measured && ratio->lowest > 0 && isfinite(ratio->lowest))
            suggest_curve(check, &started->checks[check->check->index], findings);
    }
}

static void note_unchecked(const Result *result, json_t *findings)
{
    RESULT_EACH (check, result) {
        if (check->verdict.ratio.is_unchecked)
            findings_add(findings, "forgery", FINDING_ABSENT,
                         "Read the code of the best submissions, or score the time with `speed`.",
                         "%s: the harness runs for a fixed time, so the grader's clock cannot tell "
                         "a forged figure from a true one",
                         check->check->id);
    }
}

static void judge_time(const Rubric *rubric, double slowest, json_t *findings)
{
    gboolean fits = slowest * slower_host <= rubric->time_limit;
    findings_add(
        findings, "time", fits ? FINDING_OK : FINDING_SHORT,
        fits ? NULL
             : "Shrink the workloads or budgets, or raise `time_limit` here and on Gradescope.",
        "Grading took up to %.0f s; on half a core that %s the limit of %g s", ceil(slowest),
        fits ? "fits" : "exceeds", rubric->time_limit);
}

static void note_concealed(const Rubric *rubric, json_t *findings)
{
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        for (guint at = 0; check->disclosure != check->visibility; at++) {
            const Check *needed = check->needed->pdata[at];
            if (needed->disclosure != check->disclosure)
                continue;
            findings_add(findings, "visibility", FINDING_ABSENT,
                         "Its verdict would give the other's away. To show it, drop that from its "
                         "`needs`, or give both the same `visibility`.",
                         "%s is %s, not %s, because it needs %s", check->id,
                         visibility_names[check->disclosure], visibility_names[check->visibility],
                         needed->id);
            break;
        }
    }
}

static void note_mpi(Lab *lab, json_t *findings)
{
    const Workload *workload = mpi_first_workload(lab->rubric);
    g_autoptr(GError) failure = NULL;
    if (workload && !mpi_probe(lab->jail, &failure))
        findings_add_outcome(findings, "mpi", FINDING_SHORT, NULL, failure);
    else if (workload && !lab->rubric->target.ssh)
        findings_add(
            findings, "mpi", FINDING_ABSENT,
            "To grade from there, set up a target machine with `perfgrade target`.",
            "Workload %s has `ranks`, which run here but not on Gradescope or in most containers",
            workload->name);
}

static void report_spread(const CheckResult *first, const GPtrArray *gradings, guint index,
                          json_t *findings)
{
    double least = first->verdict.ratio.lowest;
    double most = least;
    for (guint i = 0; i < gradings->len; i++) {
        const Result *result = ((const GPtrArray *)gradings->pdata[i])->pdata[index];
        const Verdict *verdict = &result->checks->verdict;
        if (!verdict->ratio.is_measured) {
            findings_add(findings, "seeds", FINDING_SHORT, verdict->hint,
                         "%s: under another seed the solution fails: %s", first->check->id,
                         verdict->message);
            return;
        }
        least = fmin(least, verdict->ratio.lowest);
        most = fmax(most, verdict->ratio.lowest);
    }
    findings_add(
        findings, "seeds", FINDING_OK, NULL,
        "%s: over %u seeds the solution's speedup is %.2fx to %.2fx, which is %.0f%% apart",
        first->check->id, gradings->len + 1, least, most, 100 * (most / least - 1));
}

/* Times the solution under one more seed, and under others while they fit before `deadline`. */
static void vary_seeds(Lab *lab, const Result *solved, double deadline, json_t *findings)
{
    g_autoptr(GPtrArray) checks = g_ptr_array_new();
    RESULT_EACH (check, solved) {
        if (check->verdict.ratio.is_speedup && check->check->points > 0)
            g_ptr_array_add(checks, (gpointer)check->check);
    }
    /* The solution as a submission, which shares its builds. */
    Project solution = *lab->solution;
    solution.role = NULL;
    g_autoptr(GPtrArray) gradings =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (double next_end = 0; gradings->len + 1 < MOST_SEEDS && next_end < deadline;) {
        double start = host_seconds();
        g_autofree char *salt = g_strdup_printf("timing %u", gradings->len);
        g_ptr_array_add(gradings, shortcuts_grade(&solution, checks, salt, TRUE));
        next_end = 2 * host_seconds() - start;
    }
    for (guint i = 0; i < checks->len; i++)
        report_spread(&solved->checks[((const Check *)checks->pdata[i])->index], gradings, i,
                      findings);
}

json_t *verify_lab(const Rubric *rubric, GError **error)
{
    g_autoptr(Lab) lab =
        lab_open(rubric, &(LabOptions){.own_code = TRUE, .waits_for_references = TRUE}, error);
    if (!lab)
        return NULL;
    json_t *findings = json_array();
    note_mpi(lab, findings);
    double slowest = 0;
    g_autoptr(Result) solved =
        rubric->solution ? grade_tree(lab, rubric->solution, &slowest) : NULL;
    g_autoptr(Result) started = grade_tree(lab, rubric->starter, &slowest);
    if (solved)
        judge_solution(solved, findings);
    else
        findings_add(findings, "solution", FINDING_ABSENT, "Add a `solution` folder.",
                     "Nothing proves that full marks can be earned");
    judge_starter(started, findings);
    double deadline = 2 * host_seconds() - lab->opened_at;
    note_concealed(rubric, findings);
    g_autoptr(GPtrArray) survey = answers_survey(lab, findings);
    shortcuts_try(lab, survey, started, findings);
    note_unchecked(solved ? solved : started, findings);
    if (solved)
        vary_seeds(lab, solved, deadline, findings);
    judge_time(rubric, slowest, findings);
    if (solved)
        suggest_curves(solved, started, findings);
    return json_pack("{so}", "findings", findings);
}
