#include "grader/intake/writer.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/intake/names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NOTES = 12, LINK_PASSES = 8 };

struct TreeWriter {
    const char *root;
    const char *const *real_folders;
    json_t *notes;
    GHashTable *noted;
    GPtrArray *links; /* of {path, target} */
    guint64 bytes;
    unsigned entries;
    guint64 most_bytes;
    unsigned most_entries;
    char *last_folder;
    int file;
};

TreeWriter *writer_new(const char *root, const char *const *real_folders, json_t *notes)
{
    TreeWriter *writer = g_new(TreeWriter, 1);
    *writer = (TreeWriter){
        .root = root,
        .real_folders = real_folders,
        .notes = notes,
        .noted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .links = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .most_bytes = INTAKE_MOST_BYTES,
        .most_entries = INTAKE_MOST_ENTRIES,
        .file = -1,
    };
    g_mkdir_with_parents(root, 0755);
    return writer;
}

void writer_allow_bulk(TreeWriter *writer)
{
    writer->most_bytes *= INTAKE_BULK_FACTOR;
    writer->most_entries *= INTAKE_BULK_FACTOR;
}

static void close_file(TreeWriter *writer)
{
    if (writer->file >= 0)
        close(writer->file);
    writer->file = -1;
}

void writer_free(TreeWriter *writer)
{
    close_file(writer);
    g_hash_table_unref(writer->noted);
    g_ptr_array_unref(writer->links);
    g_free(writer->last_folder);
    g_free(writer);
}

static void note_ignored(TreeWriter *writer, const char *path, const char *reason)
{
    if (g_hash_table_size(writer->noted) < MOST_NOTES &&
        g_hash_table_add(writer->noted, g_strdup(path)))
        json_append_printf(writer->notes, "Ignored %.200s%s", path, reason);
}

static gboolean too_large(const TreeWriter *writer, GError **error)
{
    g_autofree char *size = text_size(writer->most_bytes);
    fault(error, FAULT_STUDENT, "The submission unpacks to more than the limit of %s or %u entries",
          size, writer->most_entries);
    return fault_hint(error, "Leave out generated data and build output, and pack it again.");
}

gboolean writer_admit(TreeWriter *writer, const char *name, guint64 size, char **path,
                      GError **error)
{
    g_autofree char *clean = NULL;
    *path = NULL;
    NameFate fate = names_judge(name, writer->real_folders, &clean);
    if (fate == NAME_TOO_LONG) {
        fault(error, FAULT_STUDENT, "A path is too long, or nests over %d folders deep: %.80s",
              NAMES_MOST_DEPTH, clean);
        return fault_hint(error, "Remove or shorten it, and pack the submission again.");
    }
    if (fate == NAME_OUTSIDE)
        note_ignored(writer, clean, ", whose path leaves the submission");
    else if (fate == NAME_CLUTTER && !g_str_has_prefix(clean, ".git") &&
             !g_str_has_prefix(clean, ".perfgrade"))
        note_ignored(writer, clean, "");
    if (fate != NAME_KEPT)
        return TRUE;
    if (++writer->entries > writer->most_entries || size > writer->most_bytes - writer->bytes)
        return too_large(writer, error);
    *path = g_steal_pointer(&clean);
    return TRUE;
}

/* Folders that only a path implies count as entries too. */
static int make_folder(TreeWriter *writer, const char *folder)
{
    if (mkdir(folder, 0755) == 0 || errno == EEXIST)
        return 0;
    if (errno != ENOENT)
        return -1;
    g_autofree char *parent = g_path_get_dirname(folder);
    writer->entries++;
    return make_folder(writer, parent) == 0 ? mkdir(folder, 0755) : -1;
}

gboolean writer_open_file(TreeWriter *writer, const char *path, gboolean executable, GError **error)
{
    g_autofree char *file = g_build_filename(writer->root, path, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    close_file(writer);
    if (g_strcmp0(folder, writer->last_folder) == 0 || make_folder(writer, folder) == 0)
        writer->file = open(file, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                            executable ? 0755 : 0644);
    if (writer->file < 0 && (errno == EISDIR || errno == ENOTDIR)) {
        fault(error, FAULT_STUDENT, "The submission holds a file and a folder of one name, at %s",
              path);
        return fault_hint(error, "Pack it again into a new archive.");
    }
    if (writer->file < 0)
        return fault_errno(error, "write", path);
    g_free(writer->last_folder);
    writer->last_folder = g_steal_pointer(&folder);
    return TRUE;
}

gboolean writer_add_block(TreeWriter *writer, const void *bytes, size_t size, GError **error)
{
    if (size > writer->most_bytes - writer->bytes)
        return too_large(writer, error);
    writer->bytes += size;
    return files_write_all(writer->file, bytes, size) ||
           fault_errno(error, "write", "the unpacked submission");
}

void writer_add_link(TreeWriter *writer, const char *path, const char *target)
{
    g_ptr_array_add(writer->links, g_strdupv((char *[]){(char *)path, (char *)target, NULL}));
}

void writer_drop_special(TreeWriter *writer, const char *path)
{
    note_ignored(writer, path, ", which is a device, a socket or a FIFO");
}

static gboolean copy_file(TreeWriter *writer, const char *from, const char *path, GError **error)
{
    g_autoptr(GBytes) content = files_map(from, error);
    g_autofree char *admitted = NULL;
    g_autofree char *to = g_build_filename(writer->root, path, NULL);
    if (!content || !writer_admit(writer, path, g_bytes_get_size(content), &admitted, error))
        return FALSE;
    if (!admitted || g_file_test(to, G_FILE_TEST_EXISTS))
        return TRUE;
    return writer_open_file(writer, admitted, g_file_test(from, G_FILE_TEST_IS_EXECUTABLE),
                            error) &&
           writer_add_block(writer, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                            error);
}

/* No link exists on disk, so a path's text says where it leads. NULL if not to a thing in the tree.
 */
static char *resolve(const TreeWriter *writer, const char *path, const char *target)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *base = g_build_filename("/\n", folder, NULL);
    g_autofree char *whole = g_canonicalize_filename(target, base);
    const char *relative = files_relative_to("/\n", whole);
    if (!relative || !*relative || files_relative_to(relative, path))
        return NULL;
    g_autofree char *source = g_build_filename(writer->root, relative, NULL);
    return g_file_test(source, G_FILE_TEST_EXISTS) ? g_steal_pointer(&source) : NULL;
}

static gboolean copy_in_place_of_link(TreeWriter *writer, const char *source, const char *path,
                                      GError **error)
{
    if (!g_file_test(source, G_FILE_TEST_IS_DIR))
        return copy_file(writer, source, path, error);
    g_autoptr(GPtrArray) files = files_list(source);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *from = g_build_filename(source, files->pdata[i], NULL);
        g_autofree char *to = g_build_filename(path, files->pdata[i], NULL);
        if (!copy_file(writer, from, to, error))
            return FALSE;
    }
    return TRUE;
}

gboolean writer_finish(TreeWriter *writer, GError **error)
{
    /* A link may name another link. */
    for (int pass = 0; pass < LINK_PASSES; pass++) {
        for (guint i = writer->links->len; i-- > 0;) {
            char **link = writer->links->pdata[i];
            g_autofree char *source = resolve(writer, link[0], link[1]);
            if (source && !copy_in_place_of_link(writer, source, link[0], error))
                return FALSE;
            if (source)
                g_ptr_array_remove_index_fast(writer->links, i);
        }
    }
    for (guint i = 0; i < writer->links->len; i++)
        note_ignored(writer, *(char **)writer->links->pdata[i],
                     ", a link to nothing inside the submission");
    close_file(writer);
    return TRUE;
}
