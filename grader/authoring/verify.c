#include "grader/authoring/verify.h"

#include "grader/authoring/findings.h"
#include "grader/base/fault.h"
#include "grader/measure/grade.h"
#include "grader/report/report.h"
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

static json_t *grade_tree(Lab *lab, const char *folder, double *slowest, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(json_t) evidence =
        grade_measure(lab, &(GradeRequest){.submission.path = folder, .own_code = TRUE}, error);
    *slowest = fmax(*slowest, g_timer_elapsed(timer, NULL));
    return evidence ? score_evidence(lab->rubric, evidence) : NULL;
}

static void judge_solution(const json_t *result, json_t *findings)
{
    size_t before = json_array_size(findings);
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (report_falls_short(check))
            findings_add(findings, "solution", FINDING_SHORT, json_get_text(check, "hint"),
                         "%s earns %g of %g: %s", json_get_text(check, "id"),
                         json_get_number(check, "score"), json_get_number(check, "max_score"),
                         json_get_text(check, "message"));
    }
    if (json_array_size(findings) == before)
        findings_add(findings, "solution", FINDING_OK, NULL, "It earns full marks%s",
                     json_get_flag(result, "provisional") ? ", but for what a person grades" : "");
}

static void judge_starter(const json_t *result, json_t *findings)
{
    g_autoptr(GString) earning = g_string_new("");
    gboolean lacks = FALSE;
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (json_is(check, "status", "error"))
            findings_add(findings, "starter", FINDING_SHORT, json_get_text(check, "hint"), "%s: %s",
                         json_get_text(check, "id"), json_get_text(check, "message"));
        if (json_get_number(check, "score") > 0 || json_is(check, "status", "passed"))
            g_string_append_printf(earning, "%s%s",
                                   earning->len ? ", " : ", from: ", json_get_text(check, "id"));
        lacks |= !json_is(check, "status", "pending") && !json_get_flag(check, "extra_credit") &&
                 json_get_number(check, "score") < json_get_number(check, "max_score");
    }
    findings_add(findings, "starter", lacks ? FINDING_OK : FINDING_SHORT,
                 lacks ? NULL : "Add a check that takes work to pass.",
                 "Unchanged, it earns %g of %g%s", json_get_number(result, "score"),
                 json_get_number(result, "max_score"), earning->str);
}

static void suggest_curves(const json_t *result, json_t *findings)
{
    JSON_EACH (check, json_object_get(result, "checks")) {
        double least = INFINITY;
        JSON_EACH (series, json_object_get(json_object_get(check, "data"), "series"))
            least = fmin(least, json_get_number(series, "speedup"));
        double top = floor(10 * (1 + (least - 1) * share_of_solution)) / 10;
        if (json_is(check, "kind", "speed") && isfinite(least) && top > curve_start)
            findings_add(findings, "curve", FINDING_OK, NULL,
                         "%s: the solution reaches %.2fx, which suggests curve: {%g: 0, %.3g: 1}",
                         json_get_text(check, "id"), least, curve_start, top);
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

json_t *verify_lab(Lab *lab, GError **error)
{
    const Rubric *rubric = lab->rubric;
    g_autoptr(json_t) findings = json_array();
    double slowest = 0;
    lab->waits_for_references = TRUE;
    g_autoptr(json_t) solved =
        rubric->solution ? grade_tree(lab, rubric->solution, &slowest, error) : NULL;
    g_autoptr(json_t) started =
        solved || !rubric->solution ? grade_tree(lab, rubric->starter, &slowest, error) : NULL;
    if (!started)
        return NULL;
    if (solved)
        judge_solution(solved, findings);
    else
        findings_add(findings, "solution", FINDING_ABSENT, "Add a `solution` folder.",
                     "Nothing proves that full marks can be earned");
    judge_starter(started, findings);
    for (guint i = 0; i < rubric->workloads->len; i++) {
        const Workload *workload = rubric->workloads->pdata[i];
        if (g_hash_table_contains(lab->judged, workload->name))
            judge_workload(lab, workload, findings);
    }
    judge_time(rubric, slowest, findings);
    suggest_curves(solved, findings);
    return json_pack("{sO}", "findings", findings);
}
