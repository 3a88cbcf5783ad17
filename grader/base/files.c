#include "grader/base/files.h"

#include "grader/base/fault.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

void descriptor_close(Descriptor fd)
{
    close(fd);
}

int files_open_beneath(const char *root, const char *relative)
{
    g_auto(GStrv) parts = g_strsplit(relative, "/", -1);
    int fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (char **part = parts; *part && fd >= 0; part++) {
        g_auto(Descriptor) parent = fd;
        int flags = O_NOFOLLOW | O_CLOEXEC | (part[1] ? O_PATH | O_DIRECTORY : O_NONBLOCK);
        fd = strcmp(*part, "..") == 0 ? -1 : openat(parent, **part ? *part : ".", flags);
    }
    struct stat info;
    if (fd >= 0 && (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode))) {
        close(fd);
        return -1;
    }
    return fd;
}

gboolean files_is_beneath(const char *root, const char *relative)
{
    g_auto(Descriptor) fd = files_open_beneath(root, relative);
    return fd >= 0;
}

GBytes *files_map_descriptor(int fd, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

GBytes *files_map(const char *path, GError **error)
{
    /* A build can leave a FIFO anywhere, and opening one would wait for ever. */
    struct stat info;
    if (stat(path, &info) == 0 && S_ISFIFO(info.st_mode)) {
        errno = ESPIPE;
        fault_errno(error, "read", path);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *files_children(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

static void list_below(const char *folder, size_t prefix_length, GPtrArray *files)
{
    g_autoptr(GPtrArray) names = files_children(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_strconcat(folder, "/", names->pdata[i], NULL);
        struct stat info;
        if (lstat(path, &info) != 0)
            continue;
        if (S_ISDIR(info.st_mode))
            list_below(path, prefix_length, files);
        else if (S_ISREG(info.st_mode))
            g_ptr_array_add(files, g_strdup(path + prefix_length));
    }
}

GPtrArray *files_list(const char *root)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    list_below(root, strlen(root) + 1, files);
    return files;
}

gboolean files_make_parents(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0755) == 0 || fault_errno(error, "create", folder);
}

gboolean files_make_private_folder(const char *path, GError **error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return files_make_parents(whole, error) &&
           (g_mkdir_with_parents(whole, 0700) == 0 || fault_errno(error, "create", path));
}

gboolean files_copy(const char *from, const char *to, GError **error)
{
    g_auto(Descriptor) source = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;
    if (source < 0 || fstat(source, &info) != 0)
        return fault_errno(error, "read", from);
    files_remove(to);
    mode_t mode = info.st_mode & S_IXUSR ? 0755 : 0644;
    g_auto(Descriptor) copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, 1 << 30);
    return sent == 0 || fault_errno(error, "write", to);
}

gboolean files_share(const char *from, const char *to, GError **error)
{
    struct stat info;
    gboolean fit_to_share =
        stat(from, &info) == 0 && ((info.st_mode & 0107) == 0105 || (info.st_mode & 0106) == 0004);
    if (fit_to_share && linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0)
        return TRUE;
    return files_copy(from, to, error);
}

static gboolean copy_entry(const char *from, const char *to, FilesMode mode, GError **error)
{
    struct stat info;
    if ((mode & FILES_FOLLOW_LINKS ? stat(from, &info) : lstat(from, &info)) != 0)
        return TRUE;
    if (S_ISDIR(info.st_mode))
        return files_copy_tree(from, to, mode, error);
    if (!S_ISREG(info.st_mode))
        return TRUE;
    return mode & FILES_SHARE ? files_share(from, to, error) : files_copy(from, to, error);
}

gboolean files_copy_tree(const char *from, const char *to, FilesMode mode, GError **error)
{
    if (access(from, R_OK | X_OK) != 0)
        return fault_errno(error, "read", from);
    if (!g_file_test(to, G_FILE_TEST_IS_DIR))
        unlink(to);
    if (g_mkdir_with_parents(to, 0755) != 0)
        return fault_errno(error, "create", to);
    g_autoptr(GPtrArray) names = files_children(from);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *source = g_build_filename(from, names->pdata[i], NULL);
        g_autofree char *target = g_build_filename(to, names->pdata[i], NULL);
        if (!copy_entry(source, target, mode, error))
            return FALSE;
    }
    return TRUE;
}

gboolean files_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0)
            return FALSE;
        done += (size_t)written;
    }
    return TRUE;
}

gboolean files_write(const char *path, const void *bytes, size_t size, GError **error)
{
    if (!files_make_parents(path, error))
        return FALSE;
    unlink(path);
    g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return (fd >= 0 && files_write_all(fd, bytes, size)) || fault_errno(error, "write", path);
}

gboolean files_save(const char *path, const GString *content, SaveMode mode, GError **error)
{
    g_autoptr(GBytes) old = files_map(path, NULL);
    if (old && content->len > 0 && g_bytes_get_size(old) == content->len &&
        memcmp(g_bytes_get_data(old, NULL), content->str, content->len) == 0)
        return TRUE;
    if (!files_make_parents(path, error))
        return FALSE;
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    g_auto(Descriptor) fd = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0666);
    if (fd >= 0 && files_write_all(fd, content->str, content->len) &&
        (mode == SAVE_QUICKLY || fsync(fd) == 0) && rename(partial, path) == 0)
        return TRUE;
    fault_errno(error, "write", path);
    unlink(partial);
    return FALSE;
}

gboolean files_same_content(const char *a, const char *b)
{
    g_autoptr(GBytes) first = files_map(a, NULL);
    g_autoptr(GBytes) second = files_map(b, NULL);
    if (!first || !second || g_bytes_get_size(first) != g_bytes_get_size(second))
        return FALSE;
    return g_bytes_get_size(first) == 0 || g_bytes_equal(first, second);
}

char *files_digest(const char *root, const GPtrArray *files)
{
    g_autoptr(GPtrArray) all = files ? NULL : files_list(root);
    files = files ? files : all;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(root, files->pdata[i], NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        gsize size = content ? g_bytes_get_size(content) : 0;
        g_checksum_update(digest, files->pdata[i], (gssize)strlen(files->pdata[i]) + 1);
        g_checksum_update(digest, (const guchar *)&size, sizeof size);
        if (size > 0)
            g_checksum_update(digest, g_bytes_get_data(content, NULL), (gssize)size);
    }
    return g_strdup(g_checksum_get_string(digest));
}

static TreeStep add_size(int parent G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                         const struct stat *info, void *total)
{
    *(guint64 *)total += (guint64)MAX(info->st_blocks * S_BLKSIZE, info->st_blksize);
    return TREE_ENTER;
}

guint64 files_disk_use(const char *folder)
{
    guint64 total = 0;
    tree_walk(AT_FDCWD, folder, add_size, &total);
    return total;
}

void files_remove(const char *path)
{
    tree_remove(AT_FDCWD, path);
}

const char *files_relative_to(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

char *files_real_path(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : g_canonicalize_filename(path, NULL);
}
