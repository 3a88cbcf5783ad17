/* Fills structs from YAML by tables of fields. All that it allocates belongs to the rubric. */
#pragma once

#include "grader/rubric/node.h"

#include <stddef.h>

typedef struct Rubric Rubric;

typedef gboolean FieldReader(Rubric *rubric, const Node *node, void *target, GError **error);

typedef enum {
    OPTIONAL = 0,
    REQUIRED = 1 << 0,
    SCORING = 1 << 1, /* of a check: a change needs no new measurement */
} Presence;

typedef struct {
    const char *key;
    FieldReader *read;
    size_t offset;
    unsigned presence;
} Field;

/* Versions of clang-format disagree here. */
// clang-format off
/* A field whose key is its member's name. A table ends with {0}, and is read in its own order. */
#define FIELD(Type, member, read, presence) {#member, read, offsetof(Type, member), presence}
// clang-format on

/* The settings of one kind of build or check. */
typedef struct {
    const char *key;
    const Field *fields;
    size_t size;
    const void *defaults; /* or NULL for zeros */
    FieldReader *finish;  /* or NULL: checks what no single field can */
} Schema;

gboolean schema_read_fields(Rubric *rubric, const Node *map, const Field *fields, void *target,
                            GError **error);

/* Reads a map that holds `fields` and exactly one of `kinds`, which ends with NULL. */
typedef struct {
    const Schema *schema;
    void *settings;
} Variant;
gboolean schema_read_variant(Rubric *rubric, const Node *map, const Field *fields, void *target,
                             const Schema *const *kinds, Variant *variant, GError **error);

/* Says that `typed` is no known `what`, and suggests one of `known`. Returns FALSE. */
gboolean schema_unknown(const Node *node, const char *what, const char *typed,
                        const char *const *known, GError **error);

/* Hands `thing` to the rubric, and returns it. */
void *schema_keep(Rubric *rubric, void *thing, GDestroyNotify destroy);
void *schema_allocate(Rubric *rubric, size_t size);
