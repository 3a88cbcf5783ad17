/* A folder of things by kind and key. An entry appears whole or not at all. */
#pragma once

#include "grader/base/json.h"

typedef struct Store Store;

typedef enum {
    STORE_INPUTS,
    STORE_GENERATORS,
    STORE_EXPECTED,
    STORE_BUILDS,
    STORE_READS,
    STORE_TESTS,
    STORE_TIMES,
    STORE_MACHINES
} StoreKind;

Store *store_open(const char *folder, GError **error);
void store_free(Store *store);
const char *store_folder(const Store *store);

/* In the rest but store_add, the store may be NULL, and then holds nothing. The caller owns each
 * result. */

/* The entry's path, or NULL if there is none. */
char *store_find(const Store *store, StoreKind kind, const char *key);

/* Adds a copy of `folder`, and returns its path. An entry that is there already stays. */
char *store_add(const Store *store, StoreKind kind, const char *key, const char *folder,
                GError **error);

/* An entry that is one JSON value, which may be replaced. */
json_t *store_load(const Store *store, StoreKind kind, const char *key);
gboolean store_save(const Store *store, StoreKind kind, const char *key, const json_t *value,
                    GError **error);

/* Removes the entries that were not used for this many seconds. */
void store_forget(const Store *store, gint64 seconds);
