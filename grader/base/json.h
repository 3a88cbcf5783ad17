/* Short forms over jansson. A getter returns "", 0 or FALSE for what is absent or mistyped. */
#pragma once

#include "grader/base/files.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define JSON_EACH(item, array) \
    for (json_t *item##_all = (json_t *)(array), *item = NULL; item##_all; item##_all = NULL) \
        for (size_t item##_index = 0; (item = json_array_get(item##_all, item##_index)); \
             item##_index++)

/* A string from any bytes, made safe to show. NULL gives NULL, which json_pack's `o*` omits. */
json_t *json_text(const char *bytes);
void json_append_printf(json_t *array, const char *format, ...) G_GNUC_PRINTF(2, 3);
json_t *json_from_strings(const char *const *strings);
GStrv json_to_strings(const json_t *array);

const char *json_as_text(const json_t *value);
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
gboolean json_get_flag(const json_t *object, const char *key);
gboolean json_is(const json_t *object, const char *key, const char *text);

/* Appends `value` and a newline, indented for people. */
void json_append_pretty(GString *out, const json_t *value);

/* NULL if `text` is NULL, or is not JSON. The caller owns the value. */
json_t *json_from_bytes(GBytes *text);

/* As files_save. */
gboolean json_save(const char *path, const json_t *value, SaveMode mode, GError **error);

/* Paths need not be UTF-8, which JSON must be. The caller frees the decoded one. */
json_t *json_from_path(const char *path);
char *json_to_path(const json_t *value);
