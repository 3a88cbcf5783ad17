#include "grader/authoring/findings.h"

#include "grader/base/fault.h"

void findings_add(json_t *findings, const char *id, const char *status, const char *hint,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(findings,
                          json_pack("{ss ss so so*}", "id", id, "status", status, "message",
                                    json_text(message), "hint", json_text(hint)));
}

void findings_add_outcome(json_t *findings, const char *id, const char *if_failed,
                          const char *success, const GError *failure)
{
    if (failure)
        findings_add(findings, id, if_failed, fault_get_hint(failure), "%s", failure->message);
    else
        findings_add(findings, id, FINDING_OK, NULL, "%s", success);
}
