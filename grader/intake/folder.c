#include "grader/intake/folder.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"

#include <sys/stat.h>
#include <unistd.h>

static gboolean read_entry(const char *folder, const char *relative, TreeWriter *writer,
                           GError **error);

static gboolean read_children(const char *folder, const char *relative, TreeWriter *writer,
                              GError **error)
{
    g_autofree char *path = g_build_filename(folder, relative, NULL);
    if (access(path, R_OK | X_OK) != 0)
        return fault_errno(error, "read", path);
    g_autoptr(GPtrArray) names = files_children(path);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(relative, names->pdata[i], NULL);
        if (!read_entry(folder, child, writer, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean copy_content(const char *folder, const char *relative, TreeWriter *writer,
                             GError **error)
{
    g_auto(Descriptor) fd = files_open_beneath(folder, relative);
    char block[1 << 16];
    ssize_t size = -1;
    while (fd >= 0 && (size = read(fd, block, sizeof block)) > 0) {
        if (!writer_add_block(writer, block, (size_t)size, error))
            return FALSE;
    }
    return size == 0 || fault_errno(error, "read", relative);
}

static gboolean read_entry(const char *folder, const char *relative, TreeWriter *writer,
                           GError **error)
{
    g_autofree char *source = g_build_filename(folder, relative, NULL);
    g_autofree char *path = NULL;
    struct stat info;
    if (lstat(source, &info) != 0)
        return fault_errno(error, "read", source);
    if (!writer_admit(writer, relative, S_ISREG(info.st_mode) ? (guint64)info.st_size : 0, &path,
                      error))
        return FALSE;
    if (!path)
        return TRUE;
    if (S_ISDIR(info.st_mode))
        return read_children(folder, relative, writer, error);
    if (S_ISREG(info.st_mode))
        return writer_open_file(writer, path, (info.st_mode & S_IXUSR) != 0, error) &&
               copy_content(folder, relative, writer, error);
    g_autofree char *target = g_file_read_link(source, NULL);
    if (target)
        writer_add_link(writer, path, target);
    else
        writer_drop_special(writer, path);
    return TRUE;
}

gboolean folder_read(const char *folder, TreeWriter *writer, GError **error)
{
    return read_children(folder, "", writer, error) && writer_finish(writer, error);
}
