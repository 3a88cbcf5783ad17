#include "grader/checks/check.h"

const CheckKind *check_kind_of(const Check *check)
{
    return (const CheckKind *)check->kind.schema;
}

/* The new text may quote the old. */
static void replace_text(char **text, char *replacement)
{
    g_free(*text);
    *text = replacement;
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

void verdict_clear(Verdict *verdict)
{
    g_free(verdict->message);
    g_free(verdict->hint);
    json_decref(verdict->data);
}
