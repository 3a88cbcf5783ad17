#include "grader/base/json.h"

#include "grader/base/text.h"

json_t *json_text(const char *bytes)
{
    if (!bytes)
        return NULL;
    g_autofree char *printable = text_printable(bytes, strlen(bytes), G_MAXSIZE);
    return json_string(printable);
}

void json_append_printf(json_t *array, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(array, json_text(text));
}

json_t *json_from_strings(const char *const *strings)
{
    json_t *array = json_array();
    for (; strings && *strings; strings++)
        json_array_append_new(array, json_text(*strings));
    return array;
}

GStrv json_to_strings(const json_t *array)
{
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    JSON_EACH (item, array)
        g_strv_builder_add(strings, json_as_text(item));
    return g_strv_builder_end(strings);
}

const char *json_as_text(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_as_text(json_object_get(object, key));
}

double json_get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

gboolean json_get_flag(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

gboolean json_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(json_get_text(object, key), text) == 0;
}

static int append_chunk(const char *chunk, size_t size, void *out)
{
    g_string_append_len(out, chunk, (gssize)size);
    return 0;
}

void json_append_pretty(GString *out, const json_t *value)
{
    json_dump_callback(value, append_chunk, out, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    g_string_append_c(out, '\n');
}

json_t *json_from_bytes(GBytes *text)
{
    return text ? json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL) : NULL;
}

gboolean json_save(const char *path, const json_t *value, SaveMode mode, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    json_append_pretty(text, value);
    return files_save(path, text, mode, error);
}

json_t *json_from_path(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    return json_string(escaped);
}

char *json_to_path(const json_t *value)
{
    return g_uri_unescape_string(json_as_text(value), NULL);
}
