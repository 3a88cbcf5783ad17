#include "grader/base/watch.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"

#include <sys/stat.h>

typedef struct {
    struct timespec written;
    char *content;
} State;

static void state_free(void *data)
{
    State *state = data;
    if (state)
        g_free(state->content);
    g_free(state);
}

Watch *watch_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, state_free);
}

void watch_free(Watch *watch)
{
    g_hash_table_unref(watch);
}

/* A folder's names, or a file's content. Not their times, which a student's build can set. */
static char *describe(const char *path, const struct stat *info)
{
    if (S_ISDIR(info->st_mode)) {
        g_autoptr(GPtrArray) names = files_children(path);
        g_ptr_array_add(names, NULL);
        return g_strjoinv("/", (char **)names->pdata);
    }
    if (S_ISLNK(info->st_mode))
        return g_file_read_link(path, NULL);
    g_autoptr(GBytes) content = files_map(path, NULL);
    return content ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content) : NULL;
}

void watch_add(Watch *watch, const char *path, WatchDepth depth)
{
    struct stat info;
    if (lstat(path, &info) != 0 || (depth == WATCH_FOLDERS && !S_ISDIR(info.st_mode)))
        return;
    State *state = NULL;
    if (depth != WATCH_EXISTENCE) {
        state = g_new(State, 1);
        *state = (State){info.st_mtim, describe(path, &info)};
    }
    g_hash_table_insert(watch, g_strdup(path), state);
    g_autoptr(GPtrArray) names = S_ISDIR(info.st_mode) ? files_children(path) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        watch_add(watch, child, depth);
    }
}

static gboolean is_unchanged(const char *path, const State *state)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return FALSE;
    if (!state || memcmp(&info.st_mtim, &state->written, sizeof info.st_mtim) == 0)
        return TRUE;
    g_autofree char *content = describe(path, &info);
    return g_strcmp0(content, state->content) == 0;
}

gboolean watch_check(Watch *watch, GError **error)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, watch);
    for (gpointer path, state; g_hash_table_iter_next(&entries, &path, &state);) {
        if (is_unchanged(path, state))
            continue;
        fault(error, FAULT_HOST, "Files that the grader was using were changed or removed");
        return fault_hint(error, "Grade it again, and let nothing touch %s meanwhile.",
                          (char *)path);
    }
    return TRUE;
}
