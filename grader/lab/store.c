#include "grader/lab/store.h"

#include "grader/base/fault.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct Store {
    char *folder;
};

static const char *const kind_names[] = {"inputs", "generators", "expected", "builds",
                                         "reads",  "tests",      "times",    "machines"};

Store *store_open(const char *folder, GError **error)
{
    return files_make_private_folder(folder, error)
               ? g_memdup2(&(Store){files_real_path(folder)}, sizeof(Store))
               : NULL;
}

void store_free(Store *store)
{
    g_free(store->folder);
    g_free(store);
}

const char *store_folder(const Store *store)
{
    return store->folder;
}

static char *path_of(const Store *store, StoreKind kind, const char *key)
{
    return store ? g_build_filename(store->folder, kind_names[kind], key, NULL) : NULL;
}

char *store_find(const Store *store, StoreKind kind, const char *key)
{
    g_autofree char *path = path_of(store, kind, key);
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return g_steal_pointer(&path);
}

static TreeStep flush(int parent, const char *name, const struct stat *info G_GNUC_UNUSED,
                      void *data G_GNUC_UNUSED)
{
    g_auto(Descriptor) fd = openat(parent, name, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && (fsync(fd) == 0 || errno == EINVAL) ? TREE_ENTER : TREE_STOP;
}

char *store_add(const Store *store, StoreKind kind, const char *key, const char *folder,
                GError **error)
{
    g_autofree char *path = path_of(store, kind, key);
    g_autofree char *partial =
        g_strdup_printf("%s.%x-%08x", path, (unsigned)getpid(), g_random_int());
    gboolean added = files_copy_tree(folder, partial, FILES_FOLLOW_LINKS, error) &&
                     ((tree_walk(AT_FDCWD, partial, flush, NULL) &&
                       (rename(partial, path) == 0 || errno == ENOTEMPTY || errno == EEXIST)) ||
                      fault_errno(error, "write", path));
    files_remove(partial);
    return added ? g_steal_pointer(&path) : NULL;
}

json_t *store_load(const Store *store, StoreKind kind, const char *key)
{
    g_autofree char *path = store_find(store, kind, key);
    return path ? json_load_file(path, 0, NULL) : NULL;
}

gboolean store_save(const Store *store, StoreKind kind, const char *key, const json_t *value,
                    GError **error)
{
    g_autofree char *path = path_of(store, kind, key);
    return !path || json_save(path, value, SAVE_DURABLY, error);
}

void store_forget(const Store *store, gint64 seconds)
{
    for (StoreKind kind = 0; store && kind < G_N_ELEMENTS(kind_names); kind++) {
        g_autofree char *folder = path_of(store, kind, NULL);
        g_autoptr(GPtrArray) keys = files_children(folder);
        for (guint i = 0; i < keys->len; i++) {
            g_autofree char *path = path_of(store, kind, keys->pdata[i]);
            g_autofree char *leaving = g_strconcat(path, ".old", NULL);
            struct stat info;
            if (stat(path, &info) == 0 && info.st_mtime < time(NULL) - seconds &&
                rename(path, leaving) == 0)
                files_remove(leaving);
        }
    }
}
