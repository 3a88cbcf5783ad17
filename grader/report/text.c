#include "grader/report/report.h"

enum { NAME_COLUMNS = 44 };

static const char body[] = "           ";
static const char quote[] = "             ";

static const char *style_of(const char *status)
{
    static const struct {
        const char *status;
        const char *style;
    } styles[] = {{"passed", "32"}, {"partial", "33"}, {"failed", "31"}, {"error", "35"}};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        if (strcmp(status, styles[i].status) == 0)
            return styles[i].style;
    }
    return "2";
}

static void append_passage(GString *out, const char *label, const char *text)
{
    const char *rest = strchrnul(text, '\n');
    if (*text)
        g_string_append_printf(out, "%s%s%.*s\n", body, label, (int)(rest - text), text);
    if (*rest)
        report_indent(out, quote, rest + 1);
}

static void append_check(GString *out, const json_t *check, gboolean colour)
{
    const char *name = json_get_text(check, "name");
    g_autofree char *status = g_strdup_printf("  %-9s", json_get_text(check, "status"));
    g_autofree char *points = report_points(check);
    report_paint(out, colour, style_of(json_get_text(check, "status")), status);
    report_paint(out, colour, "1", name);
    g_string_append_printf(out, "%*s %s\n", (int)MAX(NAME_COLUMNS - g_utf8_strlen(name, -1), 0), "",
                           points);
    append_passage(out, "", json_get_text(check, "message"));
    report_hot_functions(out, json_object_get(check, "data"), quote);
    append_passage(out, "Next: ", json_get_text(check, "hint"));
    g_string_append_c(out, '\n');
}

static void append_total(GString *out, const json_t *result, gboolean colour)
{
    g_autofree char *points = report_points(result);
    g_autofree char *total = g_strconcat("Score: ", points, NULL);
    report_paint(out, colour, "1", total);
    if (json_is(result, "status", "rejected"))
        g_string_append(out, " (rejected: see the first note)");
    else if (json_is(result, "status", "error"))
        g_string_append(
            out, " (provisional: the errors are not the student's fault, and need a regrade)");
    else if (json_get_flag(result, "provisional"))
        g_string_append(out, " (provisional: the pending checks are for the course staff)");
    g_string_append_c(out, '\n');
}

void report_text(GString *out, const json_t *result, gboolean colour)
{
    report_paint(out, colour, "1", json_get_text(result, "name"));
    g_string_append(out, "\n\n");
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (!json_is(result, "status", "rejected"))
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
