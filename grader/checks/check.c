#include "grader/checks/check.h"

const CheckKind *check_kind_of(const Check *check)
{
    return (const CheckKind *)check->kind.schema;
}

void verdict_set(Verdict *verdict, double share, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *earlier = verdict->message;
    verdict->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    verdict->share = share;
}

void verdict_hint(Verdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *earlier = verdict->hint;
    verdict->hint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void verdict_clear(Verdict *verdict)
{
    g_free(verdict->message);
    g_free(verdict->hint);
    json_decref(verdict->data);
}
