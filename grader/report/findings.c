#include "grader/report/report.h"

void report_findings(GString *out, const void *subject, gboolean colour)
{
    JSON_EACH (finding, json_object_get(subject, "findings")) {
        const char *style = json_is(finding, "status", "short") ? "31" : "33";
        const char *message = json_get_text(finding, "message");
        const char *rest = strchrnul(message, '\n');
        g_autofree char *status = g_strdup_printf("%-7s", json_get_text(finding, "status"));
        report_paint(out, colour, json_is(finding, "status", "ok") ? "32" : style, status);
        g_string_append_printf(out, "%-12s %.*s\n", json_get_text(finding, "id"),
                               (int)(rest - message), message);
        report_indent(out, "                      ", rest + (*rest != '\0'));
        report_indent(out, "                    ", json_get_text(finding, "hint"));
    }
}
