/* Gradescope's results.json. Every text is marked as such: its default, HTML, would eat Vec<T>. */
#include "grader/report/report.h"

#include <math.h>

static char *output_of(const json_t *check)
{
    GString *output = g_string_new(json_get_text(check, "message"));
    if (json_object_get(json_object_get(check, "data"), "functions"))
        g_string_append(output, "\n\n");
    report_hot_functions(output, json_object_get(check, "data"), "");
    if (json_is(check, "status", "error"))
        g_string_append(output, "\n\n" REPORT_NOT_YOUR_FAULT);
    if (*json_get_text(check, "hint"))
        g_string_append_printf(output, "\n\n%s: %s",
                               json_is(check, "status", "error") ? "For the staff" : "Next",
                               json_get_text(check, "hint"));
    return g_string_free(output, FALSE);
}

static json_t *describe_test(const json_t *check, size_t number)
{
    g_autofree char *output = output_of(check);
    g_autofree char *label = g_strdup_printf("%zu", number);
    const char *visibility = json_get_text(check, "visibility");
    json_t *test = json_pack(
        "{ss ss sf sf ss ss ss}", "name", json_get_text(check, "name"), "number", label, "score",
        json_get_number(check, "score"), "max_score",
        json_get_flag(check, "extra_credit") ? 0 : json_get_number(check, "max_score"), "output",
        output, "output_format", "text", "visibility", *visibility ? visibility : "visible");
    /* With a score, Gradescope would paint a check that is still open as failed. */
    if (!json_is(check, "status", "error") && !json_is(check, "status", "pending"))
        json_object_set_new(test, "status",
                            json_string(json_is(check, "status", "passed") ? "passed" : "failed"));
    else if (json_get_number(check, "score") == 0) {
        json_object_del(test, "score");
        json_object_del(test, "max_score");
    }
    return test;
}

static char *summary_of(const json_t *result)
{
    GString *summary = g_string_new("");
    if (json_is(result, "status", "error"))
        g_string_append(summary, "Your total is provisional. Some checks could not be graded, "
                                 "through no fault of yours; please tell the course staff.\n");
    else if (json_get_flag(result, "provisional"))
        g_string_append(summary,
                        "Your total is provisional: some checks are graded by the course staff.\n");
    g_autoptr(json_t) notes = report_notes(result);
    JSON_EACH (note, notes)
        g_string_append_printf(summary, "%s\n", json_as_text(note));
    return g_string_free(summary, FALSE);
}

static gboolean is_correct(const json_t *result)
{
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (json_is(check, "kind", "output") && !json_is(check, "status", "passed") &&
            !json_get_flag(check, "extra_credit"))
            return FALSE;
    }
    return TRUE;
}

json_t *report_gradescope_object(const json_t *result)
{
    json_t *tests = json_array();
    json_t *leaderboard = json_array();
    JSON_EACH (check, json_object_get(result, "checks")) {
        json_array_append_new(tests, describe_test(check, check_index + 1));
        const json_t *value = json_object_get(json_object_get(check, "data"), "leaderboard");
        if (value && is_correct(result) && !json_object_get(check, "visibility"))
            json_array_append_new(leaderboard,
                                  json_pack("{ss sf ss}", "name", json_get_text(check, "name"),
                                            "value", round(json_number_value(value) * 100) / 100,
                                            "order", "desc"));
    }
    g_autofree char *summary = summary_of(result);
    return json_pack("{sf ss ss ss ss so so}", "score", json_get_number(result, "score"), "output",
                     summary, "output_format", "text", "visibility", "visible", "stdout_visibility",
                     "hidden", "tests", tests, "leaderboard", leaderboard);
}

void report_gradescope(GString *out, const json_t *result, gboolean colour G_GNUC_UNUSED)
{
    g_autoptr(json_t) results = report_gradescope_object(result);
    json_append_pretty(out, results);
}
