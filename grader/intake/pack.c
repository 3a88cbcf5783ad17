#include "grader/intake/pack.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct archive Packer;
typedef struct archive_entry Entry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packer, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, archive_entry_free)

static gboolean add_file(Packer *packer, const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GBytes) content = files_map(path, NULL);
    if (!content)
        return FALSE;
    gsize size = g_bytes_get_size(content);
    g_autoptr(Entry) entry = archive_entry_new();
    archive_entry_set_pathname(entry, file);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mode(entry,
                           AE_IFREG | (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? 0755 : 0644));
    archive_entry_set_mtime(entry, time(NULL), 0);
    return archive_write_header(packer, entry) >= ARCHIVE_WARN &&
           (size == 0 || archive_write_data(packer, g_bytes_get_data(content, NULL), size) >= 0);
}

static gboolean write_archive(int fd, const char *folder, PackFormat format)
{
    g_autoptr(Packer) packer = archive_write_new();
    archive_write_set_format(packer,
                             format == PACK_ZIP ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_TAR_GNUTAR);
    archive_write_add_filter(packer,
                             format == PACK_TAR_GZ ? ARCHIVE_FILTER_GZIP : ARCHIVE_FILTER_NONE);
    g_autoptr(GPtrArray) files = files_list(folder);
    gboolean written = archive_write_open_fd(packer, fd) == ARCHIVE_OK;
    for (guint i = 0; written && i < files->len; i++)
        written = add_file(packer, folder, files->pdata[i]);
    return written && archive_write_close(packer) == ARCHIVE_OK;
}

gboolean pack_folder(const char *folder, const char *path, PackFormat format, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fault(error, FAULT_STAFF, "%s is not a regular file", path);
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    g_auto(Descriptor) fd = g_mkstemp_full(partial, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 && write_archive(fd, folder, format) && rename(partial, path) == 0)
        return TRUE;
    fault_errno(error, "write", path);
    unlink(partial);
    return FALSE;
}
