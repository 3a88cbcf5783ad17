/* A crate may need the cargo workspace around it. The lab's folder stays the top of the clean tree,
 * where checks look for files, so the rest of the workspace travels in a folder inside it. */
#pragma once

#include <glib.h>

/* The folder, relative to `tree`, of the one member of a workspace that has the name of the
 * starter's package; or NULL. The caller frees it. */
char *workspace_find_member(const char *tree, const GPtrArray *files, const char *starter);

/* `root` is the lab's folder, relative to `tree`. Does nothing for a crate that stands alone. */
gboolean workspace_stow(const char *tree, const char *root, GError **error);

/* Makes `copy`, a copy of a clean tree, the workspace again. Returns where the lab's folder then
 * is, which the caller frees; or NULL on an error. */
char *workspace_restore(const char *copy, GError **error);
