/* A profile's summary, as text and as HTML. */
#include "grader/report/html.h"

enum { FUNCTIONS_ALONE = 20, FUNCTIONS_IN_A_RESULT = 5, MOST_ROWS = 128 };

static char *calls_of(const json_t *function)
{
    return json_object_get(function, "calls")
               ? g_strdup_printf("%.0f", json_get_number(function, "calls"))
               : g_strdup("");
}

static gboolean counts_calls(const json_t *functions)
{
    JSON_EACH (function, functions) {
        if (json_object_get(function, "calls"))
            return TRUE;
    }
    return FALSE;
}

static char *describe(const json_t *summary)
{
    const char *kind = json_get_text(summary, "kind");
    if (json_object_get(summary, "samples"))
        return g_strdup_printf("%s, %.0f samples", kind, json_get_number(summary, "samples"));
    const char *event = json_as_text(json_array_get(json_object_get(summary, "events"), 0));
    return g_strdup_printf("%s%s%s", kind, *event ? ", by " : "", event);
}

/* In a result, functions that only pass time on to others are not worth a line. */
static gboolean is_shown(const json_t *function, size_t index, size_t most)
{
    return index < most &&
           (most == FUNCTIONS_ALONE || index == 0 || json_get_number(function, "self") >= 0.005);
}

static void append_functions(GString *out, const json_t *summary, const char *indent, size_t most)
{
    const json_t *functions = json_object_get(summary, "functions");
    int width = counts_calls(functions) ? 12 : 0;
    if (json_array_size(functions) > 0)
        g_string_append_printf(out, "%s  Self   Total%*s  Function\n", indent, width,
                               width ? "Calls" : "");
    JSON_EACH (function, functions) {
        g_autofree char *calls = calls_of(function);
        if (is_shown(function, function_index, most))
            g_string_append_printf(out, "%s%5.1f%%  %5.1f%%%*s  %s\n", indent,
                                   100 * json_get_number(function, "self"),
                                   100 * json_get_number(function, "total"), width, calls,
                                   json_get_text(function, "name"));
    }
    report_indent(out, indent, json_get_text(summary, "unnamed"));
}

void report_hot_functions(GString *out, const json_t *summary, const char *indent)
{
    append_functions(out, summary, indent, FUNCTIONS_IN_A_RESULT);
}

void report_profile(GString *out, const void *summary, gboolean colour)
{
    g_autofree char *description = describe(summary);
    report_paint(out, colour, "1", json_get_text(summary, "file"));
    g_string_append_printf(out, ": %s\n", description);
    append_functions(out, summary, "", FUNCTIONS_ALONE);
}

static void append_table(GString *out, const json_t *functions, size_t most)
{
    gboolean with_calls = counts_calls(functions);
    g_string_append_printf(
        out, "<table>\n<tr><th class=\"number\">Self<th class=\"number\">Total%s<th>Function\n",
        with_calls ? "<th class=\"number\">Calls" : "");
    JSON_EACH (function, functions) {
        g_autofree char *calls = calls_of(function);
        if (!is_shown(function, function_index, most))
            continue;
        html_printf(out, "<tr><td class=\"number\">%.1f%%<td class=\"number\">%.1f%%",
                    100 * json_get_number(function, "self"),
                    100 * json_get_number(function, "total"));
        if (with_calls)
            html_printf(out, "<td class=\"number\">%s", calls);
        html_printf(out, "<td><code>%s</code>\n", json_get_text(function, "name"));
    }
    g_string_append(out, "</table>\n");
}

static void append_flame(GString *out, const json_t *boxes)
{
    double free_from[MOST_ROWS + 1] = {0};
    int rows = 0;
    g_autoptr(GString) drawn = g_string_new("");
    JSON_EACH (box, boxes) {
        int row = (int)CLAMP(json_integer_value(json_array_get(box, 0)), 0, MOST_ROWS - 1);
        const char *label = json_as_text(json_array_get(box, 1));
        double width = 100 * json_number_value(json_array_get(box, 2));
        html_printf(drawn,
                    "<div class=\"%s\" style=\"--row:%d;--hue:%u;left:%.3f%%;width:%.3f%%\" "
                    "title=\"%s: %.1f%%\">%s</div>\n",
                    *label == '[' ? "unnamed" : "", row, 5 + g_str_hash(label) % 45, free_from[row],
                    width, label, width, label);
        free_from[row + 1] = free_from[row];
        free_from[row] += width;
        rows = MAX(rows, row + 1);
    }
    g_string_append_printf(
        out,
        "<figure><div class=\"flame\" style=\"--rows:%d\">\n%s</div>\n<figcaption>Each box is as "
        "wide as "
        "its share of the run, and stands on its caller.</figcaption></figure>\n",
        rows, drawn->str);
}

static void append_summary(GString *out, const json_t *summary, size_t most)
{
    if (json_array_size(json_object_get(summary, "functions")) > 0)
        append_table(out, json_object_get(summary, "functions"), most);
    if (json_object_get(summary, "unnamed"))
        html_printf(out, "<p class=\"faint\">%s</p>\n", json_get_text(summary, "unnamed"));
    if (json_array_size(json_object_get(summary, "flame")) > 0)
        append_flame(out, json_object_get(summary, "flame"));
}

void html_profile(GString *out, const json_t *summary)
{
    append_summary(out, summary, FUNCTIONS_IN_A_RESULT);
}

void html_profile_page(GString *out, const void *summary, gboolean colour G_GNUC_UNUSED)
{
    g_autofree char *description = describe(summary);
    html_begin(out, json_get_text(summary, "file"), "", NULL);
    html_printf(out, "<header><h1>%s</h1> <span class=\"faint\">%s</span></header>\n<section>\n",
                json_get_text(summary, "file"), description);
    append_summary(out, summary, FUNCTIONS_ALONE);
    g_string_append(out, "</section>\n");
    html_end(out);
}
