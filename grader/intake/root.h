/* Finds the lab's own folder among the wrappers that it was packed in. */
#pragma once

#include <glib.h>

/* Both arrays hold relative file paths. Returns the folder ("" for the top), or NULL if several
 * fit. `*matches` is how many of the starter's files it has. The caller frees it. */
char *root_find(const GPtrArray *files, const GPtrArray *starter_files, guint *matches,
                GError **error);
