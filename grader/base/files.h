/* Files and trees. Nothing here follows a link below the folder that it is given. */
#pragma once

#include <glib.h>

/* A descriptor that closes itself: `g_auto(Descriptor) fd = open(...)`. */
typedef int Descriptor;
void descriptor_close(Descriptor fd);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, descriptor_close, -1)

/* Opens a regular file for reading, if `relative` names one below `root`; otherwise -1. */
int files_open_beneath(const char *root, const char *relative);
gboolean files_is_beneath(const char *root, const char *relative);

GBytes *files_map_descriptor(int fd, GError **error);
GBytes *files_map(const char *path, GError **error);

/* The sorted relative paths of the regular files below `root`. */
GPtrArray *files_list(const char *root);

/* The sorted names in one folder; empty if it cannot be read. */
GPtrArray *files_children(const char *folder);

/* Closed to other users, if it is new: it will hold secrets or grades. */
gboolean files_make_private_folder(const char *path, GError **error);
gboolean files_make_parents(const char *path, GError **error);

/* Copies are readable by all and keep their execute bit. `from` itself may be a link. */
gboolean files_copy(const char *from, const char *to, GError **error);

/* Like a copy, but a hard link where that works. Never change the result's owner or mode. */
gboolean files_share(const char *from, const char *to, GError **error);

typedef enum {
    FILES_COPY = 0,
    FILES_SHARE = 1 << 0,
    FILES_FOLLOW_LINKS = 1 << 1, /* for trees of the staff's; otherwise links are left out */
} FilesMode;

/* Copies folders and regular files into `to`, which may exist, replacing what is in the way. */
gboolean files_copy_tree(const char *from, const char *to, FilesMode mode, GError **error);

/* Makes the file and its folders anew. Not atomic: for scratch files. */
gboolean files_write(const char *path, const void *bytes, size_t size, GError **error);
/* Replaces the file at once, unless it holds just this already. What can be made again cheaply
 * need not be durable. */
typedef enum { SAVE_QUICKLY, SAVE_DURABLY } SaveMode;
gboolean files_save(const char *path, const GString *content, SaveMode mode, GError **error);
gboolean files_write_all(int fd, const void *bytes, size_t size);
gboolean files_same_content(const char *a, const char *b);

/* A hash of the names and content of `files` below `root`, or of all there if that is NULL. */
char *files_digest(const char *root, const GPtrArray *files);

guint64 files_disk_use(const char *folder);
void files_remove(const char *path);

/* `path` relative to `folder` if it lies in it ("" for the folder itself), else NULL. */
const char *files_relative_to(const char *folder, const char *path);

/* The path with links resolved, if it exists; else made absolute. */
char *files_real_path(const char *path);
