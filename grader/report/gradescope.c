/* Gradescope's results.json. Every text is marked as such: its default, HTML, would eat Vec<T>. */
#include "grader/report/report.h"
#include "grader/score/disclose.h"

#include <math.h>

static char *output_of(const CheckResult *check)
{
    GString *output = g_string_new(check->verdict.message);
    if (json_object_get(check->verdict.data, "functions"))
        g_string_append(output, "\n\n");
    report_hot_functions(output, check->verdict.data, "");
    if (check->status == CHECK_ERROR)
        g_string_append(output, "\n\n" REPORT_NOT_YOUR_FAULT);
    if (check->verdict.hint)
        g_string_append_printf(output, "\n\n%s: %s",
                               check->status == CHECK_ERROR ? "For the staff" : "Next",
                               check->verdict.hint);
    return g_string_free(output, FALSE);
}

static json_t *describe_test(const CheckResult *check, size_t number)
{
    g_autofree char *output = output_of(check);
    g_autofree char *label = g_strdup_printf("%zu", number);
    json_t *test = json_pack("{so ss sf sf so ss ss}", "name", json_text(check->check->name),
                             "number", label, "score", check->score, "max_score",
                             check->check->extra_credit ? 0 : check->check->points, "output",
                             json_text(output), "output_format", "text", "visibility",
                             visibility_names[check->check->disclosure]);
    /* With a score, Gradescope would paint a check that is still open as failed. */
    if (check->status != CHECK_ERROR && check->status != CHECK_PENDING)
        json_object_set_new(test, "status",
                            json_string(check->status == CHECK_PASSED ? "passed" : "failed"));
    else if (check->score == 0) {
        json_object_del(test, "score");
        json_object_del(test, "max_score");
    }
    return test;
}

static char *summary_of(const Result *result)
{
    GString *summary = g_string_new("");
    if (result->has_error)
        g_string_append(summary, "Your total is provisional. Some checks could not be graded, "
                                 "through no fault of yours; please tell the course staff.\n");
    else if (result->status == GRADE_PROVISIONAL)
        g_string_append(summary,
                        "Your total is provisional: some checks are graded by the course staff.\n");
    RESULT_EACH (check, result) {
        if (check->verdict.awaits_class && check->status == CHECK_PENDING &&
            check->check->disclosure == VISIBLE)
            g_string_append_printf(summary,
                                   "\"%s\" may add points once the whole class is graded.\n",
                                   check->check->name);
    }
    g_autoptr(json_t) notes = report_notes(result);
    JSON_EACH (note, notes)
        g_string_append_printf(summary, "%s\n", json_as_text(note));
    return g_string_free(summary, FALSE);
}

static gboolean is_correct(const Result *result)
{
    RESULT_EACH (check, result) {
        if (check_kind_of(check->check)->proves_output && check->check->disclosure == VISIBLE &&
            check->status != CHECK_PASSED && !check->check->extra_credit)
            return FALSE;
    }
    return TRUE;
}

json_t *report_gradescope_object(const Result *whole)
{
    g_autoptr(Result) result = disclose(whole, AUDIENCE_PLATFORM);
    json_t *tests = json_array();
    json_t *leaderboard = json_array();
    gboolean is_right = is_correct(result);
    RESULT_EACH (check, result) {
        json_array_append_new(tests, describe_test(check, (size_t)(check - result->checks) + 1));
        double value = check->verdict.ratio.leaderboard;
        if (value > 0 && is_right && check->check->disclosure == VISIBLE)
            json_array_append_new(leaderboard,
                                  json_pack("{so sf ss}", "name", json_text(check->check->name),
                                            "value", round(value * 100) / 100, "order", "desc"));
    }
    g_autofree char *summary = summary_of(result);
    return json_pack("{sf ss ss ss ss so so}", "score", result->score, "output", summary,
                     "output_format", "text", "visibility", "visible", "stdout_visibility",
                     "hidden", "tests", tests, "leaderboard", leaderboard);
}

void report_gradescope(GString *out, const void *subject, gboolean colour G_GNUC_UNUSED)
{
    const Result *result = subject;
    g_autoptr(json_t) results = report_gradescope_object(result);
    json_append_pretty(out, results);
}
