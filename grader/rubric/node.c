#include "grader/rubric/node.h"

#include "grader/base/fault.h"

#include <yaml.h>

/* Far above any real rubric. Aliases can make a short text endless. */
enum { MOST_NODES = 100000, MOST_DEPTH = 32 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_document_t, yaml_document_delete)

typedef struct {
    yaml_document_t *document;
    unsigned nodes;
    unsigned depth;
} Converter;

static gboolean fill(Converter *converter, Node *node, const yaml_node_t *source, GError **error);

void node_free(Node *node)
{
    g_free(node->key);
    g_free(node->text);
    g_ptr_array_unref(node->children);
    g_free(node);
}

static Node *node_new(Node *parent, const char *key, const yaml_node_t *source)
{
    Node *node = g_new0(Node, 1);
    node->key = g_strdup(key);
    node->text = g_strdup("");
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    node->line = source ? source->start_mark.line + 1 : 1;
    node->parent = parent;
    if (parent) {
        node->file = parent->file;
        g_ptr_array_add(parent->children, node);
    }
    return node;
}

Node *node_copy(const Node *node, Node *parent, const char *key)
{
    Node *copy = node_new(parent, key, NULL);
    copy->type = node->type;
    copy->line = node->line;
    g_free(copy->text);
    copy->text = g_strdup(node->text);
    for (guint i = 0; i < node->children->len; i++)
        node_copy(node_at(node, i), copy, node_at(node, i)->key);
    return copy;
}

const Node *node_at(const Node *parent, guint index)
{
    return index < parent->children->len ? parent->children->pdata[index] : NULL;
}

const Node *node_get(const Node *map, const char *key)
{
    for (guint i = 0; map && i < map->children->len; i++) {
        if (g_strcmp0(node_at(map, i)->key, key) == 0)
            return node_at(map, i);
    }
    return NULL;
}

static void append_key_path(GString *path, const Node *node)
{
    if (!node->parent)
        return;
    append_key_path(path, node->parent);
    guint index = 0;
    if (node->key)
        g_string_append_printf(path, "%s%s", path->len ? "." : "", node->key);
    else if (g_ptr_array_find(node->parent->children, node, &index))
        g_string_append_printf(path, "[%u]", index + 1);
}

gboolean node_fault(const Node *node, GError **error, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new("");
    append_key_path(text, node);
    g_string_append(text, text->len ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    return fault(error, FAULT_STAFF, "%s:%zu: %s", node->file, node->line, text->str);
}

static gboolean fill_list(Converter *converter, Node *node, const yaml_node_t *source,
                          GError **error)
{
    node->type = NODE_LIST;
    for (const yaml_node_item_t *item = source->data.sequence.items.start;
         item < source->data.sequence.items.top; item++) {
        const yaml_node_t *value = yaml_document_get_node(converter->document, *item);
        if (!fill(converter, node_new(node, NULL, value), value, error))
            return FALSE;
    }
    return TRUE;
}

/* The keys written in a map win over those that `<<` brings. */
static void merge_defaults(Node *map)
{
    guint index = 0;
    if (!g_ptr_array_find(map->children, node_get(map, "<<"), &index) ||
        node_at(map, index)->type != NODE_MAP)
        return;
    g_autoptr(Node) defaults = g_ptr_array_steal_index(map->children, index);
    for (guint i = defaults->children->len; i-- > 0;) {
        if (node_get(map, node_at(defaults, i)->key))
            continue;
        Node *child = g_ptr_array_steal_index(defaults->children, i);
        child->parent = map;
        g_ptr_array_add(map->children, child);
    }
}

static gboolean fill_map(Converter *converter, Node *node, const yaml_node_t *source,
                         GError **error)
{
    node->type = NODE_MAP;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const yaml_node_pair_t *pair = source->data.mapping.pairs.start;
         pair < source->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(converter->document, pair->key);
        if (key->type != YAML_SCALAR_NODE)
            return node_fault(node, error, "a key must be plain text");
        Node *child = node_new(node, (const char *)key->data.scalar.value, key);
        if (!g_hash_table_add(seen, child->key))
            return node_fault(child, error, "this key is given twice");
        if (!fill(converter, child, yaml_document_get_node(converter->document, pair->value),
                  error))
            return FALSE;
    }
    merge_defaults(node);
    return TRUE;
}

static gboolean fill(Converter *converter, Node *node, const yaml_node_t *source, GError **error)
{
    if (++converter->nodes > MOST_NODES || converter->depth > MOST_DEPTH)
        return fault(error, FAULT_STAFF,
                     "%s:%zu: more than %d values or %d levels; does an alias "
                     "contain itself?",
                     node->file, node->line, MOST_NODES, MOST_DEPTH);
    if (source->type == YAML_SCALAR_NODE) {
        gboolean blank =
            !source->data.scalar.length && source->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        node->type = blank ? NODE_NOTHING : NODE_SCALAR;
        g_free(node->text);
        node->text = g_strdup((const char *)source->data.scalar.value);
        return TRUE;
    }
    converter->depth++;
    gboolean filled = source->type == YAML_SEQUENCE_NODE ? fill_list(converter, node, source, error)
                                                         : fill_map(converter, node, source, error);
    converter->depth--;
    return filled;
}

static gboolean syntax_fault(const char *file, const char *text, const yaml_parser_t *parser,
                             GError **error)
{
    size_t line = parser->problem_mark.line + 1;
    size_t offset = parser->error == YAML_READER_ERROR ? parser->problem_offset : 0;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    fault(error, FAULT_STAFF, "%s:%zu: not valid YAML: %s", file, line, parser->problem);
    if (parser->context && parser->context_mark.line + 1 != line)
        return fault_hint(error, "This was %s that starts on line %zu.", parser->context,
                          parser->context_mark.line + 1);
    return fault_hint(
        error,
        "Use plain spaces, not tabs or no-break spaces. Put text that holds any of : # { } [ ] "
        "* \\ in single quotes.");
}

Node *node_parse(const char *file, const char *text, GError **error)
{
    g_auto(yaml_parser_t) parser = {0};
    g_auto(yaml_document_t) document = {0};
    g_auto(yaml_document_t) second = {0};
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (!yaml_parser_load(&parser, &document) || !yaml_parser_load(&parser, &second)) {
        syntax_fault(file, text, &parser, error);
        return NULL;
    }
    const yaml_node_t *more = yaml_document_get_root_node(&second);
    if (more && (more->type != YAML_SCALAR_NODE || more->data.scalar.length)) {
        fault(error, FAULT_STAFF, "%s:%zu: a second document starts here; remove the `---`", file,
              second.start_mark.line + 1);
        return NULL;
    }
    const yaml_node_t *source = yaml_document_get_root_node(&document);
    g_autoptr(Node) root = node_new(NULL, NULL, source);
    root->file = file;
    Converter converter = {.document = &document};
    return !source || fill(&converter, root, source, error) ? g_steal_pointer(&root) : NULL;
}

gboolean node_is_within(const Node *node, const Node *above)
{
    return node && (node == above || node_is_within(node->parent, above));
}
