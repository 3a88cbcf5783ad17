/* A rubric's nodes as JSON, to be hashed, or edited and written out again. Every scalar is a text.
 */
#pragma once

#include "grader/base/json.h"
#include "grader/rubric/node.h"

/* `replacements` maps nodes to the texts that stand in for them, and may be NULL. */
json_t *document_from_node(const Node *node, GHashTable *replacements);

/* As YAML, after a comment. */
gboolean document_save(const json_t *document, const char *comment, const char *path,
                       GError **error);

/* A hash of `value`, which is released. The order of keys does not count. The caller frees it. */
char *document_digest(json_t *value);
