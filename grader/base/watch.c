#include "grader/base/watch.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"

#include <sys/stat.h>

Watch *watch_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void watch_free(Watch *watch)
{
    g_hash_table_unref(watch);
}

void watch_add(Watch *watch, const char *path, WatchDepth depth)
{
    struct stat info;
    if (lstat(path, &info) != 0 || (depth == WATCH_FOLDERS && !S_ISDIR(info.st_mode)))
        return;
    g_hash_table_insert(watch, g_strdup(path),
                        depth == WATCH_EXISTENCE ? NULL
                                                 : g_memdup2(&info.st_mtim, sizeof info.st_mtim));
    g_autoptr(GPtrArray) names = S_ISDIR(info.st_mode) ? files_children(path) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        watch_add(watch, child, depth);
    }
}

gboolean watch_check(Watch *watch, GError **error)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, watch);
    for (gpointer path, written; g_hash_table_iter_next(&entries, &path, &written);) {
        struct stat info;
        if (lstat(path, &info) == 0 &&
            (!written || memcmp(&info.st_mtim, written, sizeof info.st_mtim) == 0))
            continue;
        fault(error, FAULT_HOST, "Files that the grader was using were changed or removed");
        return fault_hint(error, "Grade it again, and let nothing touch %s meanwhile.",
                          (char *)path);
    }
    return TRUE;
}
