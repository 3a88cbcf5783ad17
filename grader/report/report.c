#include "grader/report/report.h"

void report_json(GString *out, const json_t *subject, gboolean colour G_GNUC_UNUSED)
{
    json_append_pretty(out, subject);
}

char *report_points(const json_t *scored)
{
    double most = json_get_number(scored, "max_score");
    const char *extra = json_get_flag(scored, "extra_credit") ? " extra" : "";
    gboolean open = json_is(scored, "status", "error") || json_is(scored, "status", "pending");
    if (open && json_object_get(scored, "id") && json_get_number(scored, "score") == 0)
        return g_strdup_printf("? / %g%s", most, extra);
    return g_strdup_printf("%g / %g%s", json_get_number(scored, "score"), most, extra);
}

char *report_layers(const json_t *sandbox)
{
    g_auto(GStrv) layers = json_to_strings(json_object_get(sandbox, "layers"));
    return *layers ? g_strjoinv(", ", layers) : g_strdup("none");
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
