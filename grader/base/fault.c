#include "grader/base/fault.h"

#include "grader/base/json.h"

#include <errno.h>

typedef struct {
    char *hint;
} FaultPrivate;

static const char *const kind_names[] = {
    [FAULT_STUDENT] = "student", [FAULT_STAFF] = "staff", [FAULT_HOST] = "host"};

static void fault_private_init(FaultPrivate *extra)
{
    extra->hint = NULL;
}

static void fault_private_copy(const FaultPrivate *from, FaultPrivate *to)
{
    to->hint = g_strdup(from->hint);
}

static void fault_private_clear(FaultPrivate *extra)
{
    g_free(extra->hint);
}

G_DEFINE_EXTENDED_ERROR(Fault, fault)

gboolean fault(GError **error, FaultKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FAULT, (int)kind, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean fault_errno(GError **error, const char *action, const char *path)
{
    return fault(error, FAULT_HOST, "Could not %s %s: %s", action, path, g_strerror(errno));
}

gboolean fault_hint(GError **error, const char *format, ...)
{
    if (!error || !*error || (*error)->domain != FAULT)
        return FALSE;
    FaultPrivate *extra = fault_get_private(*error);
    va_list arguments;
    va_start(arguments, format);
    char *hint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(extra->hint);
    extra->hint = hint;
    return FALSE;
}

gboolean fault_repeat(GError **error, const GError *earlier)
{
    g_propagate_error(error, g_error_copy(earlier));
    return FALSE;
}

gboolean fault_blame_staff(GError **error, const char *format, ...)
{
    if (!error || !g_error_matches(*error, FAULT, FAULT_STUDENT))
        return FALSE;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *prefix = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    (*error)->code = FAULT_STAFF;
    g_prefix_error(error, "%s: ", prefix);
    return fault_hint(error, "The course staff must fix the lab, or this host's tools.");
}

FaultKind fault_kind(const GError *error)
{
    return error->domain == FAULT ? (FaultKind)error->code : FAULT_HOST;
}

const char *fault_get_hint(const GError *error)
{
    return error->domain == FAULT ? fault_get_private(error)->hint : NULL;
}

json_t *fault_to_json(const GError *error)
{
    return json_pack("{ss so so*}", "fault", kind_names[fault_kind(error)], "message",
                     json_text(error->message), "hint", json_text(fault_get_hint(error)));
}

gboolean fault_from_json(const json_t *object, GError **error)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kind_names); kind++) {
        if (strcmp(json_get_text(object, "fault"), kind_names[kind]) != 0)
            continue;
        fault(error, (FaultKind)kind, "%s", json_get_text(object, "message"));
        if (*json_get_text(object, "hint"))
            fault_hint(error, "%s", json_get_text(object, "hint"));
        return TRUE;
    }
    return FALSE;
}
