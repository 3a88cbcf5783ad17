#include "grader/rubric/document.h"

#include "grader/base/files.h"

#include <yaml.h>

enum { DIGEST_DIGITS = 32 };

json_t *document_from_node(const Node *node, GHashTable *replacements)
{
    const char *replacement = node && replacements ? g_hash_table_lookup(replacements, node) : NULL;
    if (!node || replacement || node->type == NODE_SCALAR)
        return node ? json_string(replacement ? replacement : node->text) : json_null();
    json_t *container = node->type == NODE_LIST ? json_array() : json_object();
    for (guint i = 0; i < node->children->len; i++) {
        json_t *child = document_from_node(node_at(node, i), replacements);
        if (node->type == NODE_LIST)
            json_array_append_new(container, child);
        else
            json_object_set_new(container, node_at(node, i)->key, child);
    }
    return container;
}

static int add_scalar(yaml_document_t *document, const char *text)
{
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    *text ? YAML_ANY_SCALAR_STYLE
                                          : YAML_SINGLE_QUOTED_SCALAR_STYLE);
}

static int add_value(yaml_document_t *document, const json_t *value)
{
    if (json_is_array(value)) {
        gboolean of_texts = json_is_string(json_array_get(value, 0));
        int list = yaml_document_add_sequence(
            document, NULL, of_texts ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
        JSON_EACH (item, value)
            yaml_document_append_sequence_item(document, list, add_value(document, item));
        return list;
    }
    if (!json_is_object(value))
        return add_scalar(document, json_as_text(value));
    int map = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        int name = add_scalar(document, key);
        yaml_document_append_mapping_pair(document, map, name, add_value(document, member));
    }
    return map;
}

static int append_output(void *text, unsigned char *bytes, size_t size)
{
    return g_string_append_len(text, (const char *)bytes, (gssize)size) != NULL;
}

gboolean document_save(const json_t *document, const char *comment, const char *path,
                       GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "# %s\n", comment);
    yaml_document_t yaml;
    yaml_emitter_t emitter;
    yaml_document_initialize(&yaml, NULL, NULL, NULL, 1, 1);
    add_value(&yaml, document);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_output(&emitter, append_output, text);
    yaml_emitter_dump(&emitter, &yaml);
    yaml_emitter_delete(&emitter);
    return files_write(path, text->str, text->len, error);
}

char *document_digest(json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(value);
    g_assert(text != NULL);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}
