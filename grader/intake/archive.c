#include "grader/intake/archive.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/intake/writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

/* Skipped entries are decompressed too. Build output shrinks about fivefold, not a hundredfold. */
enum { BLOCK_BYTES = 1 << 16, MOST_RATIO = 100, MOST_HEADERS = 1000000 };

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

/* Filters are named one by one: the catch-all one starts outside programs. */
static Archive *new_reader(void)
{
    Archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    return archive;
}

static const char *cause_of(Archive *archive)
{
    return archive_error_string(archive) ? archive_error_string(archive) : "it ends too early";
}

static gboolean unreadable(Archive *archive, const char *name, GError **error)
{
    const char *cause = cause_of(archive);
    if (archive_read_has_encrypted_entries(archive) > 0 || strstr(cause, "ncrypted")) {
        fault(error, FAULT_STUDENT, "%s is encrypted", name);
        return fault_hint(error, "Pack it again without a password.");
    }
    if (strstr(cause, "deflation-64")) {
        fault(error, FAULT_STUDENT,
              "%s is compressed with Deflate64, which Windows uses for very large folders", name);
        return fault_hint(error, "Delete target/ and build/, and pack it again, or run this in the "
                                 "lab's folder: tar czf ../lab.tar.gz .");
    }
    fault(error, FAULT_STUDENT, "%s is truncated or damaged (%s)", name, cause);
    return fault_hint(error, "Make it again, and check that the copy or upload runs to its end.");
}

static gboolean copy_data(Archive *archive, TreeWriter *writer, const char *name, GError **error)
{
    char block[BLOCK_BYTES];
    for (la_ssize_t size; (size = archive_read_data(archive, block, sizeof block)) != 0;) {
        if (size < 0)
            return unreadable(archive, name, error);
        if (!writer_add_block(writer, block, (size_t)size, error))
            return FALSE;
    }
    return TRUE;
}

/* A hard link's target is named from the top, not from the link's own folder. */
static char *relative_target(const char *path, const char *target)
{
    GString *relative = g_string_new("");
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        g_string_append(relative, "../");
    return g_string_free(g_string_append(relative, target), FALSE);
}

static gboolean unpack_entry(Archive *archive, struct archive_entry *entry, TreeWriter *writer,
                             const char *name, GError **error)
{
    const char *raw = archive_entry_pathname(entry);
    raw = raw ? raw : "file-with-unreadable-name";
    g_autofree char *path = NULL;
    if (!writer_admit(writer, raw, (guint64)archive_entry_size(entry), &path, error))
        return FALSE;
    if (!path || archive_entry_filetype(entry) == AE_IFDIR || g_str_has_suffix(raw, "\\"))
        return TRUE;
    if (archive_entry_hardlink(entry)) {
        g_autofree char *target = relative_target(path, archive_entry_hardlink(entry));
        writer_add_link(writer, path, target);
    } else if (archive_entry_symlink(entry)) {
        writer_add_link(writer, path, archive_entry_symlink(entry));
    } else if (archive_entry_filetype(entry) != AE_IFREG) {
        writer_drop_special(writer, path);
    } else {
        return writer_open_file(writer, path, (archive_entry_perm(entry) & 0100) != 0, error) &&
               copy_data(archive, writer, name, error);
    }
    return TRUE;
}

static gboolean unpack_entries(Archive *archive, TreeWriter *writer, const char *name,
                               guint64 packed, GError **error)
{
    guint64 most_bytes = MAX(packed * MOST_RATIO, (guint64)INTAKE_MOST_BYTES * 3 / 2);
    guint64 declared = 0;
    struct archive_entry *entry = NULL;
    for (int status; (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY)
            return unreadable(archive, name, error);
        if (!unpack_entry(archive, entry, writer, name, error))
            return FALSE;
        /* An entry costs as much time as a few kilobytes of content. */
        declared += MIN((guint64)archive_entry_size(entry), most_bytes) + 8192;
        if (declared > most_bytes || archive_file_count(archive) > MOST_HEADERS) {
            fault(error, FAULT_STUDENT,
                  "%s unpacks to more than the limit of %d times its own size", name, MOST_RATIO);
            return fault_hint(error, "Delete target/ and build/, and pack it again.");
        }
    }
    return writer_finish(writer, error);
}

json_t *archive_unpack_task(const json_t *request, GError **error)
{
    const char *name = json_get_text(request, "name");
    g_auto(GStrv) real_folders = json_get_flag(request, "keeps_clutter")
                                     ? NULL
                                     : json_to_strings(json_object_get(request, "real_folders"));
    struct stat info = {0};
    fstat(STDIN_FILENO, &info);
    g_autoptr(Archive) archive = new_reader();
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_7zip(archive);
    if (archive_read_open_fd(archive, STDIN_FILENO, BLOCK_BYTES) != ARCHIVE_OK) {
        if (strstr(cause_of(archive), "Unrecognized"))
            return json_pack("{sb}", "not_an_archive", TRUE);
        unreadable(archive, name, error);
        return NULL;
    }
    g_autoptr(json_t) notes = json_array();
    g_autoptr(TreeWriter) writer = writer_new(".", (const char *const *)real_folders, notes);
    if (json_get_flag(request, "bulk"))
        writer_allow_bulk(writer);
    if (!unpack_entries(archive, writer, name, (guint64)info.st_size, error))
        return NULL;
    return json_pack("{sO}", "notes", notes);
}

GBytes *archive_read_plain(const char *path, const char *name, size_t most_bytes, GError **error)
{
    g_autoptr(Archive) archive = new_reader();
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    g_autoptr(GString) content = g_string_new("");
    struct archive_entry *entry = NULL;
    int status = archive_read_open_filename(archive, path, BLOCK_BYTES);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(archive, &entry);
    while (status == ARCHIVE_OK && content->len <= most_bytes) {
        const void *block = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        status = archive_read_data_block(archive, &block, &size, &offset);
        if (status == ARCHIVE_OK)
            g_string_append_len(content, block, (gssize)size);
    }
    if (status == ARCHIVE_EOF)
        return g_string_free_to_bytes(g_steal_pointer(&content));
    if (status != ARCHIVE_OK) {
        unreadable(archive, name, error);
        return NULL;
    }
    g_autofree char *limit = text_size(most_bytes);
    fault(error, FAULT_STUDENT, "%s unpacks to more than the limit of %s", name, limit);
    fault_hint(error, "Record a shorter run.");
    return NULL;
}
