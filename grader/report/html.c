#include "grader/report/html.h"

#include "grader/assets/assets.h"

void html_printf(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

void html_begin(GString *out, const char *title, const char *style, const char *script)
{
    html_printf(out,
                "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, "
                "initial-scale=1\">\n<title>%s</title>\n",
                title);
    g_string_append_printf(out, "<style>\n%s%s</style>\n", asset_report_css, style);
    if (script)
        g_string_append_printf(out, "<script type=\"module\">\n%s</script>\n", script);
    g_string_append(out, "<body>\n");
}

void html_end(GString *out)
{
    g_string_append(out, "</body>\n</html>\n");
}

/* A message's first line as a paragraph, and the rest as it is. */
static void append_passage(GString *out, const char *label, const char *text)
{
    const char *rest = strchrnul(text, '\n');
    g_autofree char *first = g_strndup(text, (gsize)(rest - text));
    if (*first)
        html_printf(out, "<p><b>%s</b>%s</p>\n", label, first);
    if (*rest)
        html_printf(out, "<pre>%s</pre>\n", rest + 1);
}

static void append_check(GString *out, const json_t *check)
{
    const char *status = json_get_text(check, "status");
    g_autofree char *points = report_points(check);
    html_printf(out,
                "<section class=\"%s\">\n<h2>%s <span class=\"status\">%s</span> <span "
                "class=\"points\">%s</span></h2>\n",
                status, json_get_text(check, "name"), status, points);
    append_passage(out, "", json_get_text(check, "message"));
    if (json_is(check, "status", "error"))
        append_passage(out, "", REPORT_NOT_YOUR_FAULT);
    append_passage(out, "Next: ", json_get_text(check, "hint"));
    if (json_object_get(json_object_get(check, "data"), "text"))
        html_printf(out, "<blockquote>%s</blockquote>\n",
                    json_get_text(json_object_get(check, "data"), "text"));
    html_profile(out, json_object_get(check, "data"));
    html_plot(out, json_object_get(check, "data"));
    g_string_append(out, "</section>\n");
}

void html_result_page(GString *out, const json_t *result, gboolean colour G_GNUC_UNUSED)
{
    g_autofree char *points = report_points(result);
    const char *status =
        json_get_flag(result, "provisional") ? "provisional" : json_get_text(result, "status");
    html_begin(out, json_get_text(result, "name"), "", NULL);
    html_printf(out,
                "<header class=\"%s\"><h1>%s</h1> <span class=\"status\">%s</span> <span "
                "class=\"points\">%s</span></header>\n",
                status, json_get_text(result, "name"), status, points);
    g_autoptr(json_t) notes = report_notes(result);
    JSON_EACH (note, notes)
        append_passage(out, "Note: ", json_as_text(note));
    JSON_EACH (check, json_object_get(result, "checks"))
        append_check(out, check);
    g_autofree char *footer = report_footer(result);
    html_printf(out, "<footer>%s</footer>\n", footer);
    html_end(out);
}
