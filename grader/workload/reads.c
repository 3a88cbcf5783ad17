#include "grader/workload/reads.h"

#include "grader/rubric/document.h"
#include "sandbox/trace/record.h"

#include <stdint.h>
#include <sys/stat.h>

struct Reads {
    const char *lab;
    const char *scratch;
    json_t *list;        /* digests, by the letter of the use and the escaped path */
    GHashTable *digests; /* by inode and time of change, so that no file is hashed twice */
};

/* Interpreters and their libraries differ between a cluster's nodes, and are not the lab's. */
static const char *const system_folders[] = {
    "/bin",      "/sbin",    "/lib",       "/lib64",       "/usr/bin",
    "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share/locale",
    "/etc",      "/dev",     "/proc",      "/sys",         "/run"};

Reads *reads_new(const char *lab, const char *scratch)
{
    GHashTable *digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return g_memdup2(&(Reads){lab, scratch, json_object(), digests}, sizeof(Reads));
}

void reads_free(Reads *reads)
{
    json_decref(reads->list);
    g_hash_table_unref(reads->digests);
    g_free(reads);
}

/* Editors leave their own files beside the rubric, and staff their bundles and grades. */
static gboolean is_clutter(const Reads *reads, const char *folder, const char *name)
{
    g_autofree char *marker = g_build_filename(folder, name, ".perfgrade", NULL);
    return strcmp(folder, reads->lab) == 0 &&
           (*name == '.' || g_str_has_suffix(name, "~") || g_file_test(marker, G_FILE_TEST_IS_DIR));
}

static GPtrArray *list_folder(const Reads *reads, const char *folder)
{
    GPtrArray *names = files_children(folder);
    for (guint i = names->len; i-- > 0;) {
        if (is_clutter(reads, folder, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    }
    return names;
}

static json_t *digest_of(Reads *reads, char use, const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !(S_ISDIR(info.st_mode) || S_ISREG(info.st_mode)))
        return json_string("absent");
    /* A file that was only looked up counts whole, since `make` reads it once it has changed. */
    if (use == TRACE_LOOKED_UP && S_ISDIR(info.st_mode))
        return json_string("folder");
    if (S_ISDIR(info.st_mode)) {
        g_autoptr(GPtrArray) names = list_folder(reads, path);
        json_t *escaped = json_array();
        for (guint i = 0; i < names->len; i++)
            json_array_append_new(escaped, json_from_path(names->pdata[i]));
        g_autofree char *listing = document_digest(escaped);
        return json_string(listing);
    }
    g_autofree char *version = g_strdup_printf("%ju %ju %jd %jd.%ld", (uintmax_t)info.st_dev,
                                               (uintmax_t)info.st_ino, (intmax_t)info.st_size,
                                               (intmax_t)info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
    if (!g_hash_table_contains(reads->digests, version)) {
        g_autoptr(GBytes) content = files_map(path, NULL);
        g_hash_table_insert(reads->digests, g_strdup(version),
                            content ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content)
                                    : g_strdup("unreadable"));
    }
    return json_sprintf("%.32s%s", (char *)g_hash_table_lookup(reads->digests, version),
                        info.st_mode & S_IXUSR ? " executable" : "");
}

/* A search of the lab goes through the grades too, whose folders fill up as the batch runs. */
static gboolean is_folder_of_grades(const Reads *reads, const char *path)
{
    const char *relative = files_relative_to(reads->lab, path);
    g_autofree char *top = relative ? g_strndup(relative, strcspn(relative, "/")) : NULL;
    g_autofree char *marker = g_build_filename(reads->lab, top, ".perfgrade", "lock", NULL);
    return top && *top && g_file_test(marker, G_FILE_TEST_EXISTS) &&
           g_file_test(path, G_FILE_TEST_IS_DIR);
}

static gboolean is_left_out(const Reads *reads, const char *path)
{
    if (is_folder_of_grades(reads, path))
        return TRUE;
    if (files_relative_to(reads->scratch, path) || files_relative_to(path, reads->scratch))
        return strcmp(path, reads->lab) != 0;
    for (size_t i = 0; !files_relative_to(reads->lab, path) && i < G_N_ELEMENTS(system_folders);
         i++) {
        if (files_relative_to(system_folders[i], path))
            return TRUE;
    }
    return FALSE;
}

/* A link keeps its own name, since it may lead elsewhere next time, unless it is in scratch. */
static char *plain_path(const Reads *reads, const char *path)
{
    return strstr(path, "/..") || files_relative_to(reads->scratch, path)
               ? files_real_path(path)
               : g_canonicalize_filename(path, "/");
}

static gboolean was_written_since(const char *path, gint64 started)
{
    struct stat info;
    gint64 written = stat(path, &info) == 0 && S_ISREG(info.st_mode)
                         ? info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000
                         : 0;
    return written > started && written <= g_get_real_time();
}

static void add(Reads *reads, char use, const char *path, gint64 started)
{
    const char *relative = files_relative_to(reads->lab, path);
    g_autofree char *escaped = g_uri_escape_string(relative ? relative : path, "/", FALSE);
    g_autofree char *key = g_strdup_printf("%c%s", use, escaped);
    /* Shells and interpreters look at every folder on their way. */
    gboolean is_on_the_way =
        use == TRACE_LOOKED_UP && !relative && g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!is_on_the_way && !is_left_out(reads, path) && !json_object_get(reads->list, key))
        json_object_set_new(reads->list, key,
                            was_written_since(path, started)
                                ? json_string("changed while it was read")
                                : digest_of(reads, use, path));
}

typedef void Visitor(Reads *reads, const char *path, void *data);

static void walk(Reads *reads, const char *path, Visitor *visit, void *data)
{
    visit(reads, path, data);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return;
    g_autoptr(GPtrArray) names = list_folder(reads, path);
    g_autofree char *real = files_real_path(path);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        g_autofree char *target =
            g_file_test(child, G_FILE_TEST_IS_SYMLINK) ? files_real_path(child) : NULL;
        if (!target || !files_relative_to(target, real))
            walk(reads, child, visit, data);
    }
}

static void add_visited(Reads *reads, const char *path, void *data G_GNUC_UNUSED)
{
    g_autofree char *plain = plain_path(reads, path);
    add(reads, TRACE_READ, plain, G_MAXINT64);
}

void reads_add_tree(Reads *reads, const char *path)
{
    walk(reads, path, add_visited, NULL);
}

static void append_digest(Reads *reads, const char *path, void *digests)
{
    json_array_append_new(digests, digest_of(reads, TRACE_READ, path));
}

char *reads_digest_tree(Reads *reads, const char *path)
{
    json_t *digests = json_array();
    walk(reads, path, append_digest, digests);
    return document_digest(digests);
}

/* What the command wrote itself is no input of it, even if it reads that back. A file
 * that it replaced after reading it, as `sed -i` does, is one. */
void reads_add_trace(Reads *reads, const char *log, gint64 started)
{
    g_autofree char *records = NULL;
    gsize size = 0;
    gboolean is_whole = g_file_get_contents(log, &records, &size, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) read = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize at = 0; at < size; at += strlen(records + at) + 1) {
        char *name = records + at + 1;
        is_whole &= records[at] != TRACE_INCOMPLETE;
        if (records[at] == TRACE_READ)
            g_hash_table_add(read, name);
        if (records[at] == TRACE_WRITTEN ||
            (records[at] == TRACE_REPLACED && !g_hash_table_contains(read, name)))
            g_hash_table_add(written, plain_path(reads, name));
    }
    for (gsize at = 0; at < size; at += strlen(records + at) + 1) {
        g_autofree char *path =
            records[at] != TRACE_INCOMPLETE ? plain_path(reads, records + at + 1) : NULL;
        if (path && !g_hash_table_contains(written, path))
            add(reads, records[at], path, started);
    }
    if (!is_whole)
        reads_add_tree(reads, reads->lab);
}

json_t *reads_take(Reads *reads)
{
    json_t *list = reads->list;
    reads->list = json_object();
    return list;
}

static char *path_of(const Reads *reads, const char *key)
{
    g_autofree char *name = g_uri_unescape_string(key + (*key != '\0'), NULL);
    return g_canonicalize_filename(name ? name : "", reads->lab);
}

gboolean reads_hold(Reads *reads, const json_t *list)
{
    const char *key;
    json_t *then;
    json_object_foreach ((json_t *)list, key, then) {
        g_autofree char *path = path_of(reads, key);
        g_autoptr(json_t) now = digest_of(reads, *key, path);
        if (!json_equal(now, then))
            return FALSE;
    }
    return json_is_object(list);
}

GPtrArray *reads_files(const Reads *reads, const json_t *list)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const char *key;
    json_t *digest;
    json_object_foreach ((json_t *)list, key, digest) {
        g_autofree char *path = path_of(reads, key);
        if ((*key == TRACE_READ || files_relative_to(reads->lab, path)) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}
