#include "grader/report/html.h"

#include "grader/assets/assets.h"
#include "grader/score/disclose.h"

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

static void append_check(GString *out, const CheckResult *check)
{
    const char *status = check_status_names[check->status];
    g_autofree char *points = report_points(check);
    html_printf(out,
                "<section class=\"%s\">\n<h2>%s <span class=\"status\">%s</span> <span "
                "class=\"points\">%s</span></h2>\n",
                status, check->check->name, status, points);
    append_passage(out, "", check->verdict.message);
    if (check->status == CHECK_ERROR)
        append_passage(out, "", REPORT_NOT_YOUR_FAULT);
    if (check->verdict.hint)
        append_passage(out, "Next: ", check->verdict.hint);
    if (json_object_get(check->verdict.data, "text"))
        html_printf(out, "<blockquote>%s</blockquote>\n",
                    json_get_text(check->verdict.data, "text"));
    if (json_object_get(check->verdict.data, "log"))
        html_printf(out, "<details><summary>The build's log</summary><pre>%s</pre></details>\n",
                    json_get_text(check->verdict.data, "log"));
    html_profile(out, check->verdict.data);
    html_plot(out, check->verdict.data);
    g_string_append(out, "</section>\n");
}

void html_result_page(GString *out, const void *subject, gboolean colour G_GNUC_UNUSED)
{
    g_autoptr(Result) result = disclose(subject, AUDIENCE_STUDENT);
    g_autofree char *points = result->conceals_total
                                  ? g_strdup("")
                                  : g_strdup_printf("%g / %g", result->score, result->max_score);
    const char *status =
        result->status == GRADE_PROVISIONAL ? "provisional" : report_status(result);
    html_begin(out, result->rubric->name, "", NULL);
    html_printf(out,
                "<header class=\"%s\"><h1>%s</h1> <span class=\"status\">%s</span> <span "
                "class=\"points\">%s</span></header>\n",
                status, result->rubric->name, status, points);
    g_autoptr(json_t) notes = report_notes(result);
    JSON_EACH (note, notes)
        append_passage(out, "Note: ", json_as_text(note));
    RESULT_EACH (check, result)
        append_check(out, check);
    g_autofree char *footer = report_footer(result);
    html_printf(out, "<footer>%s</footer>\n", footer);
    html_end(out);
}
