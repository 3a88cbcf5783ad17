/* A folder of things by kind and key. An entry appears whole or not at all, and never changes. */
#pragma once

#include "grader/lab/lab.h"

/* The entry's path, or NULL if the lab has no store or the store no such entry. */
char *store_find(const Lab *lab, const char *kind, const char *key);

/* Adds a copy of `folder`, if the lab has a store. An entry that is there already stays. */
gboolean store_add(const Lab *lab, const char *kind, const char *key, const char *folder,
                   GError **error);

/* Removes the entries that were not used for this many seconds. */
void store_forget(const Lab *lab, gint64 seconds);

/* NULL if there is none. */
Build *store_load_build(Lab *lab, const BuildSpec *spec, const char *key);

/* A build that could not run from another folder is left out, as is a fault of the host's. */
void store_add_build(const Project *project, const Build *build, const char *key);

/* Outputs are the files 0, 1 and so on of a folder. */
GPtrArray *store_read_outputs(const char *folder, size_t count, GError **error);
gboolean store_write_outputs(const char *folder, const GPtrArray *outputs, GError **error);
