#include "grader/report/report.h"

const char *report_status(const Result *result)
{
    if (result->has_error)
        return "error";
    return result->is_rejected ? "rejected" : "graded";
}

char *report_points(const CheckResult *check)
{
    const char *extra = check->check->extra_credit ? " extra" : "";
    return check_result_is_open(check)
               ? g_strdup_printf("? / %g%s", check->check->points, extra)
               : g_strdup_printf("%g / %g%s", check->score, check->check->points, extra);
}

json_t *report_notes(const Result *result)
{
    json_t *notes = json_copy(result->notes);
    g_autofree char *cost = result->conceals_total
                                ? g_strdup("")
                                : g_strdup_printf(", which costs %g points", result->late_penalty);
    if (result->late_days)
        json_append_printf(notes, "Handed in %d day%s late%s", result->late_days,
                           result->late_days == 1 ? "" : "s", cost);
    return notes;
}

char *report_footer(const Result *result)
{
    const json_t *host = json_object_get(result->machine, "host");
    g_auto(GStrv) names =
        json_to_strings(json_object_get(json_object_get(result->machine, "sandbox"), "layers"));
    g_autofree char *layers = g_strjoinv(", ", names);
    if (!host)
        return g_strdup("Nothing was run.");
    return g_strdup_printf("Host: %s, %s. Sandbox: %s.", json_get_text(host, "cpu"),
                           json_get_text(host, "architecture"), *layers ? layers : "none");
}

void report_indent(GString *out, const char *indent, const char *text)
{
    for (const char *end; *text; text = end + (*end != '\0')) {
        end = strchrnul(text, '\n');
        g_string_append_printf(out, "%s%.*s\n", end > text ? indent : "", (int)(end - text), text);
    }
}

void report_paint(GString *out, gboolean colour, const char *style, const char *text)
{
    if (colour)
        g_string_append_printf(out, "\033[%sm%s\033[0m", style, text);
    else
        g_string_append(out, text);
}
