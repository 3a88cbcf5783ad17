/*
 * A command's own /tmp, /var/tmp and /dev/shm, and its own list of the host's cores.
 *
 * They are ordinary files beside its folder, so they count against its disk limit. A mount
 * namespace (mounts.h) or the supervisor (redirect.h) puts them in the place of the host's.
 */
#pragma once

#include "sandbox/settings.h"

extern const char *const scratch_host_paths[SCRATCH_PARTS];

/* Makes the files, and adds the folders to the writable paths. Sets errno on failure. */
bool scratch_create(Settings *settings);

/* Call it once the tree is gone. */
void scratch_remove(const Settings *settings);

/* The part of `path` after `folder`, which is empty or starts with a slash; NULL if outside. */
const char *scratch_path_below(const char *folder, const char *path);
