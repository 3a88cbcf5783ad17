/* A YAML document as a tree that remembers its lines. */
#pragma once

#include <glib.h>

typedef enum { NODE_NOTHING, NODE_SCALAR, NODE_LIST, NODE_MAP } NodeType;

typedef struct Node Node;
struct Node {
    NodeType type;
    char *key;  /* within a map, else NULL */
    char *text; /* of a scalar; "" otherwise */
    GPtrArray *children;
    const Node *parent;
    const char *file;
    size_t line;
};

/* Aliases and `<<` are resolved. `file` names the text in messages, and must outlive the tree. */
Node *node_parse(const char *file, const char *text, GError **error);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* Adds a deep copy to `parent`, which owns it. */
Node *node_copy(const Node *node, Node *parent, const char *key);

const Node *node_get(const Node *map, const char *key);
const Node *node_at(const Node *parent, guint index);
gboolean node_is_within(const Node *node, const Node *above); /* or is that one */

/* Sets a staff fault that reads "FILE:LINE: KEY.PATH: message", and returns FALSE. */
gboolean node_fault(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
