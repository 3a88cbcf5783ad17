#include "grader/lab/store.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/build/overlay.h"
#include "grader/intake/lookup.h"
#include "grader/profile/symbols.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

char *store_find(const Lab *lab, const char *kind, const char *key)
{
    g_autofree char *path = lab->store ? g_build_filename(lab->store, kind, key, NULL) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_DIR))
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

gboolean store_add(const Lab *lab, const char *kind, const char *key, const char *folder,
                   GError **error)
{
    if (!lab->store)
        return TRUE;
    g_autofree char *path = g_build_filename(lab->store, kind, key, NULL);
    g_autofree char *partial =
        g_strdup_printf("%s.%x-%08x", path, (unsigned)getpid(), g_random_int());
    gboolean added = files_copy_tree(folder, partial, FILES_FOLLOW_LINKS, error) &&
                     ((tree_walk(AT_FDCWD, partial, flush, NULL) &&
                       (rename(partial, path) == 0 || errno == ENOTEMPTY || errno == EEXIST)) ||
                      fault_errno(error, "write", path));
    files_remove(partial);
    return added;
}

static void forget_kind(const Lab *lab, const char *kind, gint64 seconds)
{
    g_autofree char *folder = g_build_filename(lab->store, kind, NULL);
    g_autoptr(GPtrArray) keys = files_children(folder);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *path = g_build_filename(folder, keys->pdata[i], NULL);
        g_autofree char *leaving = g_strconcat(path, ".old", NULL);
        struct stat info;
        if (stat(path, &info) == 0 && info.st_mtime < time(NULL) - seconds &&
            rename(path, leaving) == 0)
            files_remove(leaving);
    }
}

void store_forget(const Lab *lab, gint64 seconds)
{
    for (Words kind = (const char *const[]){"inputs", "expected", "builds", NULL};
         lab->store && *kind; kind++)
        forget_kind(lab, *kind, seconds);
}

static const struct {
    const char *key;
    size_t offset;
} facts[] = {
    {"optimisation", offsetof(Build, optimisation)},
    {"debug_flags", offsetof(Build, debug_flags)},
    {"main_source", offsetof(Build, main_source)},
    {"target", offsetof(Build, target)},
};

Build *store_load_build(Lab *lab, const BuildSpec *spec, const char *key)
{
    g_autofree char *entry = store_find(lab, "builds", key);
    g_autofree char *record_path = entry ? g_build_filename(entry, "build.json", NULL) : NULL;
    g_autoptr(json_t) record = entry ? json_load_file(record_path, 0, NULL) : NULL;
    if (!record)
        return NULL;
    g_autoptr(Build) build = g_new(Build, 1);
    *build = (Build){.spec = spec, .builder = &lab->builder};
    if (fault_from_json(record, &build->failure))
        return g_steal_pointer(&build);
    if (!(build->job_folder = job_folder_new(lab->jail, NULL)))
        return NULL;
    build->folder = g_build_filename(build->job_folder->path, "build", NULL);
    build->built_in = g_strdup(json_get_text(record, "folder"));
    build->project = g_strdup(json_get_text(record, "project"));
    build->artifact = g_build_filename(build->folder, json_get_text(record, "artifact"), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        G_STRUCT_MEMBER(char *, build, facts[i].offset) =
            g_strdup(json_string_value(json_object_get(record, facts[i].key)));
    return files_copy_tree(entry, build->folder, FILES_COPY, NULL) ? g_steal_pointer(&build) : NULL;
}

/* A program that knows its own folder, other than for the names of its sources, reads from it. */
static gboolean can_move(const Build *build)
{
    g_autoptr(Binary) binary = symbols_open(build->artifact);
    g_autofree char *folder = g_regex_escape_string(build->folder, -1);
    g_autofree char *pattern =
        g_strdup_printf("(%s)(?![[:print:]]*?\\.(c|cc|cpp|h|hpp|rs)\\b)", folder);
    return binary && !symbols_loads(binary, pattern);
}

static json_t *gather(const Build *build, gboolean will_run, const char *folder)
{
    const char *artifact = files_relative_to(build->folder, build->artifact);
    g_autoptr(GPtrArray) files = lookup_matches(
        build->folder, (const char *const[]){"cmake/**.so", "lab/**.so", "**.dwo", NULL});
    g_autoptr(GPtrArray) versioned =
        lookup_matches(build->folder, (const char *const[]){"**.so.*", NULL});
    g_ptr_array_add(files, g_strdup(artifact));
    if ((will_run && (versioned->len > 0 || !can_move(build))) ||
        !overlay_files(build->folder, folder, files, NULL))
        return NULL;
    json_t *record = json_pack("{so so so}", "folder", json_text(build->folder), "project",
                               json_text(build->project), "artifact", json_text(artifact));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        json_object_set_new(record, facts[i].key,
                            json_text(G_STRUCT_MEMBER(char *, build, facts[i].offset)));
    return record;
}

void store_add_build(const Project *project, const Build *build, const char *key)
{
    const Lab *lab = project->lab;
    g_autofree char *folder = jail_private_path(lab->jail, "entry");
    g_autofree char *record_path = g_build_filename(folder, "build.json", NULL);
    g_autoptr(json_t) record = NULL;
    if (!build->failure)
        record = gather(build, !project->only_names, folder);
    else if (fault_kind(build->failure) == FAULT_STUDENT && lab->stores_submissions)
        record = fault_to_json(build->failure);
    if (record && json_save(record_path, record, SAVE_QUICKLY, NULL))
        store_add(lab, "builds", key, folder, NULL);
    files_remove(folder);
}

GPtrArray *store_read_outputs(const char *folder, size_t count, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("%s/%zu", folder, i);
        GBytes *output = files_map(path, error);
        if (!output)
            return NULL;
        g_ptr_array_add(outputs, output);
    }
    return g_steal_pointer(&outputs);
}

gboolean store_write_outputs(const char *folder, const GPtrArray *outputs, GError **error)
{
    for (guint i = 0; i < outputs->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%u", folder, i);
        if (!files_write(path, g_bytes_get_data(outputs->pdata[i], NULL),
                         g_bytes_get_size(outputs->pdata[i]), error))
            return FALSE;
    }
    return TRUE;
}
