#include "grader/intake/root.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"

static gboolean is_within(const char *folder, const char *path)
{
    return !*folder || files_relative_to(folder, path);
}

static int by_name(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

/* For each folder, how many of the starter's files lie at their place below it. */
static GTree *count_matches(const GPtrArray *files, const GPtrArray *starter_files)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < starter_files->len; i++) {
        /* Dot files and READMEs turn up in wrapper folders too. */
        const char *path = starter_files->pdata[i];
        if (*path != '.' && g_ascii_strncasecmp(path, "readme", strlen("readme")) != 0)
            g_hash_table_add(known, g_ascii_strdown(path, -1));
    }
    GTree *counts = g_tree_new_full(by_name, NULL, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *lower = g_ascii_strdown(files->pdata[i], -1);
        for (const char *rest = lower; rest;
             rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL) {
            if (!g_hash_table_contains(known, rest))
                continue;
            char *folder =
                g_strndup(files->pdata[i], rest == lower ? 0 : (gsize)(rest - lower - 1));
            guint count = GPOINTER_TO_UINT(g_tree_lookup(counts, folder));
            g_tree_replace(counts, folder, GUINT_TO_POINTER(count + 1));
        }
    }
    return counts;
}

static char *common_folder(const GPtrArray *files)
{
    char *folder = g_strdup(files->len ? files->pdata[0] : "");
    for (guint i = 0; i < files->len; i++) {
        while (*folder &&
               (!is_within(folder, files->pdata[i]) || strcmp(folder, files->pdata[i]) == 0))
            *(strrchr(folder, '/') ? strrchr(folder, '/') : folder) = '\0';
    }
    return folder;
}

char *root_find(const GPtrArray *files, const GPtrArray *starter_files, guint *matches,
                GError **error)
{
    g_autoptr(GTree) counts = count_matches(files, starter_files);
    *matches = 0;
    for (GTreeNode *node = g_tree_node_first(counts); node; node = g_tree_node_next(node))
        *matches = MAX(*matches, GPOINTER_TO_UINT(g_tree_node_value(node)));
    if (*matches == 0)
        return common_folder(files);

    /* A folder with over half of the best count is a project. One inside another is a spare copy.
     */
    const char *chosen = NULL;
    for (GTreeNode *node = g_tree_node_first(counts); node; node = g_tree_node_next(node)) {
        const char *folder = g_tree_node_key(node);
        if (2 * GPOINTER_TO_UINT(g_tree_node_value(node)) <= *matches ||
            (chosen && is_within(chosen, folder)))
            continue;
        if (chosen) {
            fault(error, FAULT_STUDENT, "The submission holds several projects: %s/ and %s/",
                  chosen, folder);
            fault_hint(error, "Hand in only the one that should be graded.");
            return NULL;
        }
        chosen = folder;
    }
    return g_strdup(chosen);
}
