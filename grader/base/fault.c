#include "grader/base/fault.h"

#include "grader/base/json.h"

#include <errno.h>

typedef struct {
    char *hint;
    Failure failure; /* owns its texts */
    gboolean has_failure;
} FaultPrivate;

static const struct {
    const char *key;
    size_t offset;
} texts[] = {{"subject", offsetof(Failure, subject)},
             {"detail", offsetof(Failure, detail)},
             {"quote", offsetof(Failure, quote)},
             {"workload", offsetof(Failure, workload)},
             {"arguments", offsetof(Failure, arguments)},
             {"command", offsetof(Failure, command)},
             {"log", offsetof(Failure, log)}};

#define TEXT(failure, index) G_STRUCT_MEMBER(char *, failure, texts[index].offset)

static const char *const kind_names[] = {
    [FAULT_STUDENT] = "student", [FAULT_STAFF] = "staff", [FAULT_HOST] = "host"};

static void fault_private_init(FaultPrivate *extra)
{
    *extra = (FaultPrivate){0};
}

static void fault_private_copy(const FaultPrivate *from, FaultPrivate *to)
{
    *to = *from;
    to->hint = g_strdup(from->hint);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        TEXT(&to->failure, i) = g_strdup(TEXT(&from->failure, i));
}

static void fault_private_clear(FaultPrivate *extra)
{
    g_free(extra->hint);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(TEXT(&extra->failure, i));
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

gboolean fault_of_student(GError **error, const Failure *failure)
{
    g_autofree char *message = failure_describe(failure);
    GError *made = g_error_new_literal(FAULT, FAULT_STUDENT, message);
    fault_private_copy(&(FaultPrivate){.failure = *failure, .has_failure = TRUE},
                       fault_get_private(made));
    g_propagate_error(error, made);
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

const Failure *fault_get_failure(const GError *error)
{
    return g_error_matches(error, FAULT, FAULT_STUDENT) && fault_get_private(error)->has_failure
               ? &fault_get_private(error)->failure
               : NULL;
}

gboolean fault_is_transient(const GError *error)
{
    const Failure *failure = fault_get_failure(error);
    return failure && failure->is_transient;
}

const char *fault_get_hint(const GError *error)
{
    const char *hint = error->domain == FAULT ? fault_get_private(error)->hint : NULL;
    const Failure *failure = fault_get_failure(error);
    return hint || !failure ? hint : failure_advice(failure);
}

json_t *fault_to_json(const GError *error)
{
    const Failure *failure = fault_get_failure(error);
    json_t *object =
        json_pack("{ss ss* so* so* so*}", "fault", kind_names[fault_kind(error)], "cause",
                  failure ? failure_cause_name(failure->cause) : NULL, "message",
                  json_text(failure ? NULL : error->message), "hint",
                  json_text(error->domain == FAULT ? fault_get_private(error)->hint : NULL),
                  "hidden", failure && failure->hidden ? json_true() : NULL);
    for (size_t i = 0; failure && i < G_N_ELEMENTS(texts); i++)
        json_object_set_new(object, texts[i].key, json_text(TEXT(failure, i)));
    return object;
}

static gboolean failure_from_json(const json_t *object, GError **error)
{
    Failure failure = {.hidden = json_get_flag(object, "hidden")};
    while (failure.cause < CAUSES && !json_is(object, "cause", failure_cause_name(failure.cause)))
        failure.cause++;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        TEXT(&failure, i) = (char *)json_string_value(json_object_get(object, texts[i].key));
    return failure.cause < CAUSES && !fault_of_student(error, &failure);
}

gboolean fault_from_json(const json_t *object, GError **error)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kind_names); kind++) {
        if (!json_is(object, "fault", kind_names[kind]))
            continue;
        if (kind != FAULT_STUDENT || !failure_from_json(object, error))
            fault(error, (FaultKind)kind, "%s", json_get_text(object, "message"));
        if (*json_get_text(object, "hint"))
            fault_hint(error, "%s", json_get_text(object, "hint"));
        return TRUE;
    }
    return FALSE;
}
