#include "grader/rubric/values.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/rubric/rubric.h"

#include <math.h>

typedef struct {
    const char *suffix;
    double factor;
} Unit;

size_t words_count(Words words)
{
    return words ? g_strv_length((char **)words) : 0;
}

GStrv words_join(Words first, Words second)
{
    g_autoptr(GStrvBuilder) joined = g_strv_builder_new();
    if (first)
        g_strv_builder_addv(joined, (const char **)first);
    if (second)
        g_strv_builder_addv(joined, (const char **)second);
    return g_strv_builder_end(joined);
}

static gboolean expected(const Node *node, const char *what, GError **error)
{
    static const char *const shapes[] = {
        [NODE_NOTHING] = "nothing", [NODE_LIST] = "a list", [NODE_MAP] = "keys with values"};
    if (node->type == NODE_SCALAR)
        return node_fault(node, error, "expected %s, but found `%s`", what, node->text);
    node_fault(node, error, "expected %s, but found %s", what, shapes[node->type]);
    return node->type == NODE_MAP &&
           fault_hint(error, "Text that starts with { needs quotes, as in \"{seed}\".");
}

gboolean read_any_text(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    *(const char **)target = node->text;
    return node->type == NODE_SCALAR || expected(node, "text", error);
}

gboolean read_text(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_any_text(rubric, node, target, error) &&
           (*node->text || expected(node, "text", error));
}

gboolean read_choice(const Node *node, Words names, unsigned *target, GError **error)
{
    for (*target = 0; names[*target]; ++*target) {
        if (g_ascii_strcasecmp(node->text, names[*target]) == 0)
            return TRUE;
    }
    return schema_unknown(node, "value", node->text, names, error);
}

gboolean read_flag(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    static const char *const names[] = {"false", "true", "no", "yes", "off", "on", NULL};
    unsigned index = 0;
    if (!read_choice(node, names, &index, NULL))
        return expected(node, "true or false", error);
    *(gboolean *)target = index % 2 == 1;
    return TRUE;
}

static gboolean parse_with_unit(const char *text, const Unit *units, double *number)
{
    char *rest = NULL;
    *number = g_ascii_strtod(text, &rest);
    if (rest == text)
        return FALSE;
    g_autofree char *suffix = g_strstrip(g_strdup(rest));
    for (; units->suffix; units++) {
        if (g_ascii_strcasecmp(suffix, units->suffix) == 0) {
            *number *= units->factor;
            return isfinite(*number) && fabs(*number) < 1e17;
        }
    }
    return FALSE;
}

gboolean values_parse_number(const char *text, double *number)
{
    return parse_with_unit(text, (const Unit[]){{"", 1}, {0}}, number);
}

gboolean read_number(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    return values_parse_number(node->text, target) ||
           expected(node, "a number, such as 2.5", error);
}

gboolean read_amount(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_number(rubric, node, target, error) &&
           (*(double *)target >= 0 || expected(node, "a number that is not negative", error));
}

gboolean read_count(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    double number = 0;
    if (!values_parse_number(node->text, &number) || number < 1 || number > 1e9 ||
        number != floor(number))
        return expected(node, "a whole number from 1 up", error);
    *(unsigned *)target = (unsigned)number;
    return TRUE;
}

gboolean read_seconds(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    static const Unit units[] = {{"", 1},      {"s", 1},     {"sec", 1},  {"seconds", 1},
                                 {"ms", 1e-3}, {"m", 60},    {"min", 60}, {"minutes", 60},
                                 {"h", 3600},  {"d", 86400}, {0}};
    return (parse_with_unit(node->text, units, target) && *(double *)target > 0) ||
           expected(node, "a time, such as 20, 500ms or 2m", error);
}

gboolean read_size(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    /* A bare number is refused: 512 could mean bytes or megabytes. */
    static const Unit units[] = {{"B", 1},
                                 {"K", 0x1p10},
                                 {"KB", 0x1p10},
                                 {"KiB", 0x1p10},
                                 {"M", 0x1p20},
                                 {"MB", 0x1p20},
                                 {"MiB", 0x1p20},
                                 {"G", 0x1p30},
                                 {"GB", 0x1p30},
                                 {"GiB", 0x1p30},
                                 {0}};
    double bytes = 0;
    if (!parse_with_unit(node->text, units, &bytes) || bytes < 1)
        return expected(node, "a size with its unit, such as 512M or 2G", error);
    *(guint64 *)target = (guint64)bytes;
    return TRUE;
}

gboolean read_path(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (!read_text(rubric, node, target, error))
        return FALSE;
    g_autofree char *slashed = g_strdelimit(g_strdup(node->text), "\\", '/');
    g_autofree char *whole = g_canonicalize_filename(slashed, "/\n");
    const char *relative = files_relative_to("/\n", whole);
    if (!relative)
        return expected(node, "a relative path that stays inside its folder", error);
    *(const char **)target = schema_keep(rubric, g_strdup(*relative ? relative : "."), g_free);
    return TRUE;
}

static gboolean read_attachment(Rubric *rubric, const Node *node, GFileTest kind, void *target,
                                GError **error)
{
    if (!read_text(rubric, node, target, error))
        return FALSE;
    g_autofree char *path = g_canonicalize_filename(node->text, rubric->folder);
    Attachment attachment = {node, schema_keep(rubric, files_real_path(path), g_free)};
    g_array_append_val(rubric->attachments, attachment);
    *(const char **)target = attachment.path;
    return g_file_test(path, kind) ||
           node_fault(node, error, "there is no %s %s",
                      kind == G_FILE_TEST_IS_DIR ? "folder" : "file", path);
}

gboolean read_folder(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_attachment(rubric, node, G_FILE_TEST_IS_DIR, target, error);
}

gboolean read_file(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_attachment(rubric, node, G_FILE_TEST_IS_REGULAR, target, error);
}

gboolean read_pattern(Rubric *rubric, const Node *node, void *target, GError **error)
{
    const char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!read_text(rubric, node, &text, error))
        return FALSE;
    /* Raw, since a program's output need not be UTF-8. */
    GRegex *regex =
        g_regex_new(text, G_REGEX_RAW | G_REGEX_OPTIMIZE | G_REGEX_MULTILINE, 0, &cause);
    if (!regex)
        return node_fault(node, error, "%s", cause->message);
    *(GRegex **)target = schema_keep(rubric, regex, (GDestroyNotify)g_regex_unref);
    return TRUE;
}

gboolean read_each(Rubric *rubric, const Node *node, FieldReader *read, void *target,
                   GError **error)
{
    guint count = node->type == NODE_LIST ? node->children->len : 1;
    void **items = schema_allocate(rubric, (count + 1) * sizeof(void *));
    *(void ***)target = items;
    for (guint i = 0; i < count; i++) {
        if (!read(rubric, node->type == NODE_LIST ? node_at(node, i) : node, &items[i], error))
            return FALSE;
    }
    return TRUE;
}

gboolean read_patterns(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_pattern, target, error);
}

gboolean read_words(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_text, target, error);
}

gboolean read_paths(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_path, target, error);
}

gboolean read_arguments(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (node->type != NODE_SCALAR)
        return read_each(rubric, node, read_any_text, target, error);
    GStrv words = NULL;
    if (!g_shell_parse_argv(node->text, NULL, &words, NULL))
        return expected(node, "a list of arguments", error);
    *(GStrv *)target = schema_keep(rubric, words, (GDestroyNotify)g_strfreev);
    return TRUE;
}

gboolean read_command(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_arguments(rubric, node, target, error) &&
           (**(Words *)target || node_fault(node, error, "the command is empty"));
}

gboolean read_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (node->type != NODE_MAP)
        return expected(node, "names with values, such as {NAME: value}", error);
    const char **settings = schema_allocate(rubric, (node->children->len + 1) * sizeof(char *));
    *(Words *)target = settings;
    for (guint i = 0; i < node->children->len; i++) {
        const Node *child = node_at(node, i);
        if (!read_any_text(rubric, child, &settings[i], error))
            return FALSE;
        settings[i] = schema_keep(rubric, g_strconcat(child->key, "=", child->text, NULL), g_free);
    }
    return TRUE;
}
