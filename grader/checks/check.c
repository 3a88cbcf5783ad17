#include "grader/checks/check.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"

const CheckKind *check_kind_of(const Check *check)
{
    return (const CheckKind *)check->kind.schema;
}

gboolean check_is_measure(const Check *check)
{
    const Field *field = check->kind.schema->fields;
    while (field && field->key && strcmp(field->key, "curve") != 0)
        field++;
    return field && field->key && !check_kind_of(check)->ranked_check;
}

double ratio_whole(const Ratio *ratio)
{
    return ratio->whole > 0 ? ratio->whole : ratio->value;
}

Publicity check_is_all_public(json_t *settings G_GNUC_UNUSED)
{
    return PUBLIC_WHOLE;
}

/* The new text may quote the old, and any bytes of a student's. */
static void replace_text(char **text, char *replacement)
{
    g_free(*text);
    *text = replacement ? text_printable(replacement, strlen(replacement), G_MAXSIZE) : NULL;
    g_free(replacement);
}

void verdict_set(Verdict *verdict, double share, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    replace_text(&verdict->message, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    verdict->share = share;
}

void verdict_hint(Verdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    replace_text(&verdict->hint, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void verdict_set_fault(Verdict *verdict, const GError *error)
{
    verdict_set(verdict, 0, "%s", error->message);
    replace_text(&verdict->hint, g_strdup(fault_get_hint(error)));
    const Failure *failure = fault_get_failure(error);
    if (failure && failure->command && verdict->hint)
        verdict_hint(verdict,
                     "%s To repeat the run, build your work, and paste this in its top folder:\n%s",
                     verdict->hint, failure->command);
    if (failure && failure->log && !verdict->data)
        verdict->data = json_pack("{ss}", "log", failure->log);
    verdict->is_staff_fault = fault_kind(error) == FAULT_STAFF;
}

void verdict_clear(Verdict *verdict)
{
    g_free(verdict->message);
    g_free(verdict->hint);
    g_free(verdict->to_read);
    json_decref(verdict->data);
}
