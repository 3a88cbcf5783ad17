#include "grader/authoring/verify.h"

#include "grader/authoring/findings.h"
#include "grader/base/fault.h"
#include "grader/measure/measure.h"
#include "grader/score/score.h"
#include "grader/workload/difference.h"
#include "grader/workload/judge.h"
#include "grader/workload/lines.h"

#include <math.h>

enum { REPEATS = 2 };

/* Gradescope's smallest machine gives half a core. */
static const double slower_host = 2;
/* Full marks should not need the solution's every trick, nor its luck. */
static const double share_of_solution = 0.7;
static const double curve_start = 1.2;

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

static void suggest_curves(const Result *result, json_t *findings)
{
    RESULT_EACH (check, result) {
        double least = check->verdict.ratio.lowest;
        double top = floor(10 * (1 + (least - 1) * share_of_solution)) / 10;
        if (check->verdict.ratio.is_speedup && isfinite(least) && top > curve_start)
            findings_add(findings, "curve", FINDING_OK, NULL,
                         "%s: the solution reaches %.2fx, which suggests curve: {%g: 0, %.3g: 1}",
                         check->check->id, least, curve_start, top);
    }
}

/* The output with every number made 0. Sets `*changed` if that changes a line that is compared. */
static GBytes *with_zeros(const OutputRules *rules, GBytes *output, gboolean *changed)
{
    GString *zeroed = g_string_new("");
    LineReader all = text_lines(output);
    for (Span rest = {all.at, (size_t)(all.end - all.at)}; rest.length > 0;) {
        double number = 0;
        if (lines_take_number(&rest, &number)) {
            g_string_append_c(zeroed, '0');
        } else {
            g_string_append_c(zeroed, *rest.start++);
            rest.length--;
        }
    }
    GBytes *result = g_string_free_to_bytes(zeroed);
    OutputRules exact = {
        .keep = rules->keep, .ignore = rules->ignore, .absolute_tolerance = G_MINDOUBLE};
    g_autoptr(Difference) difference = difference_in_lines(&exact, result, output);
    *changed |= difference != NULL;
    return result;
}

/* Fails if the fake outputs pass, or if judging them meets an error. */
static gboolean refuses(const Run *run, const GPtrArray *fakes, const GPtrArray *expected,
                        const char *what, GError **error)
{
    const Workload *workload = run->context.workload;
    g_autoptr(GError) verdict = NULL;
    if (judge_outputs(run, fakes, expected, &verdict)) {
        fault(error, FAULT_STAFF, "On workload %s, %s passes", workload->name, what);
        return fault_hint(error, "Compare more of the output, or lower the tolerance.");
    }
    return fault_kind(verdict) == FAULT_STUDENT || fault_repeat(error, verdict);
}

static gboolean refuses_fakes(Lab *lab, const Run *run, GError **error)
{
    const Workload *workload = run->context.workload;
    const GPtrArray *expected = NULL;
    g_autoptr(GPtrArray) real =
        lab_expected(lab, workload, &expected, error) ? judge_collect(run, error) : NULL;
    if (!real)
        return FALSE;
    g_autoptr(GPtrArray) empty = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) zeros = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    gboolean has_numbers = FALSE;
    for (guint i = 0; i < real->len; i++) {
        g_ptr_array_add(empty, g_bytes_new("", 0));
        g_ptr_array_add(zeros, with_zeros(&workload->compare, real->pdata[i], &has_numbers));
    }
    return refuses(run, empty, expected, "an empty output", error) &&
           (!has_numbers || workload->compare.patterns_only ||
            refuses(run, zeros, expected, "an output of zeros", error));
}

static void judge_workload(Lab *lab, const Workload *workload, json_t *findings)
{
    g_autoptr(GError) error = NULL;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        g_autoptr(Run) run =
            project_run(lab->solution ? lab->solution : lab->starter, workload, &error);
        if (run && !lab_judge(lab, run, &error) && fault_kind(error) == FAULT_STUDENT) {
            g_prefix_error(&error, "The reference does not repeat itself: ");
            fault_hint(&error, "Leave times and addresses out with `compare.keep`, or set a "
                               "`tolerance` or `unordered`.");
        }
        if (!run || error || (repeat == 0 && !refuses_fakes(lab, run, &error)))
            break;
    }
    g_autofree char *success = g_strdup_printf(
        "%s: the reference repeats itself, and empty or zeroed output fails", workload->name);
    findings_add_outcome(findings, "workload", FINDING_SHORT, success, error);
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

static gboolean is_compared(const Rubric *rubric, const Workload *workload)
{
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        if (!check_kind_of(check)->ignores_output &&
            g_ptr_array_find(check->workloads, workload, NULL))
            return TRUE;
    }
    return FALSE;
}

json_t *verify_lab(const Rubric *rubric, GError **error)
{
    g_autoptr(Lab) lab =
        lab_open(rubric, &(LabOptions){.own_code = TRUE, .waits_for_references = TRUE}, error);
    if (!lab)
        return NULL;
    json_t *findings = json_array();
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
    for (guint i = 0; i < rubric->workloads->len; i++) {
        if (is_compared(rubric, rubric->workloads->pdata[i]))
            judge_workload(lab, rubric->workloads->pdata[i], findings);
    }
    judge_time(rubric, slowest, findings);
    if (solved)
        suggest_curves(solved, findings);
    return json_pack("{so}", "findings", findings);
}
