#include "grader/report/report.h"

void report_json(GString *out, const json_t *subject, gboolean colour G_GNUC_UNUSED)
{
    json_append_pretty(out, subject);
}

gboolean report_is_open(const json_t *check)
{
    return (json_is(check, "status", "error") || json_is(check, "status", "pending")) &&
           json_get_number(check, "score") == 0;
}

gboolean report_falls_short(const json_t *check)
{
    return !json_is(check, "status", "passed") && !json_is(check, "status", "pending") &&
           !json_get_flag(check, "extra_credit");
}

const json_t *report_find_check(const json_t *result, const char *id)
{
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (json_is(check, "id", id))
            return check;
    }
    return NULL;
}

char *report_points(const json_t *scored)
{
    double most = json_get_number(scored, "max_score");
    const char *extra = json_get_flag(scored, "extra_credit") ? " extra" : "";
    if (json_object_get(scored, "id") && report_is_open(scored))
        return g_strdup_printf("? / %g%s", most, extra);
    return g_strdup_printf("%g / %g%s", json_get_number(scored, "score"), most, extra);
}

json_t *report_notes(const json_t *result)
{
    json_t *notes = json_array();
    const json_t *late = json_object_get(result, "late");
    json_array_extend(notes, json_object_get(result, "notes"));
    if (late)
        json_append_printf(
            notes, "Handed in %g day%s late, which costs %g points", json_get_number(late, "days"),
            json_get_number(late, "days") == 1 ? "" : "s", json_get_number(late, "penalty"));
    return notes;
}

char *report_footer(const json_t *result)
{
    const json_t *host = json_object_get(result, "host");
    g_auto(GStrv) names =
        json_to_strings(json_object_get(json_object_get(result, "sandbox"), "layers"));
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
