#include "grader/report/report.h"

enum { NAME_COLUMNS = 44 };

static const char body[] = "           ";
static const char quote[] = "             ";
static const char *const styles[] = {
    [CHECK_PASSED] = "32", [CHECK_PARTIAL] = "33", [CHECK_FAILED] = "31",
    [CHECK_SKIPPED] = "2", [CHECK_PENDING] = "2",  [CHECK_ERROR] = "35"};

static void append_passage(GString *out, const char *label, const char *text)
{
    const char *rest = strchrnul(text, '\n');
    if (*text)
        g_string_append_printf(out, "%s%s%.*s\n", body, label, (int)(rest - text), text);
    if (*rest)
        report_indent(out, quote, rest + 1);
}

static void append_check(GString *out, const CheckResult *check, gboolean colour)
{
    const char *name = check->check->name;
    g_autofree char *status = g_strdup_printf("  %-9s", check_status_names[check->status]);
    g_autofree char *points = report_points(check);
    report_paint(out, colour, styles[check->status], status);
    report_paint(out, colour, "1", name);
    g_string_append_printf(out, "%*s %s\n", (int)MAX(NAME_COLUMNS - g_utf8_strlen(name, -1), 0), "",
                           points);
    append_passage(out, "", check->verdict.message);
    report_hot_functions(out, check->verdict.data, quote);
    if (check->verdict.hint)
        append_passage(out, "Next: ", check->verdict.hint);
    g_string_append_c(out, '\n');
}

static void append_total(GString *out, const Result *result, gboolean colour)
{
    g_autofree char *total = g_strdup_printf("Score: %g / %g", result->score, result->max_score);
    report_paint(out, colour, "1", total);
    if (result->is_rejected)
        g_string_append(out, " (rejected: see the first note)");
    else if (result->has_error)
        g_string_append(
            out, " (provisional: the errors are not the student's fault, and need a regrade)");
    else if (result->status == GRADE_PROVISIONAL)
        g_string_append(out, " (provisional: the pending checks are for the course staff)");
    g_string_append_c(out, '\n');
}

void report_text(GString *out, const void *subject, gboolean colour)
{
    const Result *result = subject;
    report_paint(out, colour, "1", result->rubric->name);
    g_string_append(out, "\n\n");
    RESULT_EACH (check, result) {
        if (!result->is_rejected)
            append_check(out, check, colour);
    }
    g_autoptr(json_t) notes = report_notes(result);
    JSON_EACH (note, notes)
        g_string_append_printf(out, "Note: %s\n", json_as_text(note));
    g_autofree char *footer = report_footer(result);
    report_paint(out, colour, "2", footer);
    g_string_append_c(out, '\n');
    append_total(out, result, colour);
}
