/* Writes a folder's regular files as an archive. */
#pragma once

#include <glib.h>

typedef enum { PACK_TAR, PACK_TAR_GZ, PACK_ZIP } PackFormat;

/* `path` appears whole or not at all. It is closed to other users, since it may hold a solution. */
gboolean pack_folder(const char *folder, const char *path, PackFormat format, GError **error);
