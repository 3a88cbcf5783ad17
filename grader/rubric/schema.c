#include "grader/rubric/schema.h"

#include "grader/base/text.h"
#include "grader/rubric/rubric.h"

void *schema_keep(Rubric *rubric, void *thing, GDestroyNotify destroy)
{
    RubricPart part = {thing, destroy};
    g_array_append_val(rubric->parts, part);
    return thing;
}

void *schema_allocate(Rubric *rubric, size_t size)
{
    return schema_keep(rubric, g_malloc0(size), g_free);
}

gboolean schema_unknown(const Node *node, const char *what, const char *typed,
                        const char *const *known, GError **error)
{
    const char *nearest = text_nearest(typed, known);
    if (nearest)
        return node_fault(node, error, "unknown %s `%s`; did you mean `%s`?", what, typed, nearest);
    g_autofree char *choices = g_strjoinv(", ", (char **)known);
    return node_fault(node, error, "unknown %s `%s`; the choices are: %s", what, typed,
                      *choices ? choices : "none yet");
}

static GStrv key_names(const Field *fields, const Schema *const *kinds)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (; fields && fields->key; fields++)
        g_strv_builder_add(names, fields->key);
    for (; kinds && *kinds; kinds++)
        g_strv_builder_add(names, (*kinds)->key);
    return g_strv_builder_end(names);
}

static gboolean check_keys(const Node *map, const Field *fields, const Schema *const *kinds,
                           GError **error)
{
    g_auto(GStrv) names = key_names(fields, kinds);
    const char *const *known = (const char *const *)names;
    if (map->type != NODE_MAP && map->type != NODE_NOTHING)
        return node_fault(map, error, "expected keys with values, such as `%s: ...`",
                          *known ? *known : "key");
    for (guint i = 0; i < map->children->len; i++) {
        const Node *child = node_at(map, i);
        if (!g_strv_contains(known, child->key))
            return schema_unknown(child, "key", child->key, known, error);
    }
    return TRUE;
}

static gboolean read_values(Rubric *rubric, const Node *map, const Field *fields, void *target,
                            GError **error)
{
    for (const Field *field = fields; field->key; field++) {
        const Node *value = node_get(map, field->key);
        if (!value && field->presence & REQUIRED)
            return node_fault(map, error, "the key `%s` is missing", field->key);
        if (value && !field->read(rubric, value, (char *)target + field->offset, error))
            return FALSE;
    }
    return TRUE;
}

gboolean schema_read_fields(Rubric *rubric, const Node *map, const Field *fields, void *target,
                            GError **error)
{
    return check_keys(map, fields, NULL, error) && read_values(rubric, map, fields, target, error);
}

static const Schema *choose_kind(const Node *map, const Schema *const *kinds, GError **error)
{
    const Schema *chosen = NULL;
    for (const Schema *const *kind = kinds; *kind; kind++) {
        const Node *node = node_get(map, (*kind)->key);
        if (node && chosen) {
            node_fault(node, error, "cannot stand beside `%s`; give each its own entry",
                       chosen->key);
            return NULL;
        }
        chosen = node ? *kind : chosen;
    }
    if (!chosen) {
        g_auto(GStrv) names = key_names(NULL, kinds);
        g_autofree char *choices = g_strjoinv(", ", names);
        node_fault(map, error, "needs one of the keys: %s", choices);
    }
    return chosen;
}

gboolean schema_read_variant(Rubric *rubric, const Node *map, const Field *fields, void *target,
                             const Schema *const *kinds, Variant *variant, GError **error)
{
    if (!check_keys(map, fields, kinds, error) || !read_values(rubric, map, fields, target, error))
        return FALSE;
    const Schema *schema = choose_kind(map, kinds, error);
    if (!schema)
        return FALSE;
    *variant = (Variant){schema, schema_allocate(rubric, schema->size)};
    if (schema->defaults)
        memcpy(variant->settings, schema->defaults, schema->size);
    const Node *node = node_get(map, schema->key);
    return schema_read_fields(rubric, node, schema->fields, variant->settings, error) &&
           (!schema->finish || schema->finish(rubric, node, variant->settings, error));
}
