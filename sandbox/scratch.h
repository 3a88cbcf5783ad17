/*
 * A command's own /tmp, /var/tmp and /dev/shm, and its own list of the host's cores.
 *
 * A mount namespace (mounts.h) keeps them in memory. Without one they are files beside its folder,
 * to which the supervisor redirects its calls (redirect.h). Either way they count as disk use.
 */
#pragma once

#include "sandbox/settings.h"

extern const char *const scratch_host_paths[SCRATCH_PARTS];

/* The kernel's spelling of a list of cores. Sets errno on failure. */
bool scratch_list_cores(const char *path, const cpu_set_t *cpus);

/* Adds a folder that the child has mounted to the supervisor's writable paths. */
void scratch_adopt(Settings *settings, int folder);

/* Makes the files to redirect to, and adds the folders to the writable paths. Sets errno on
 * failure. */
bool scratch_create(Settings *settings);

/* Call it once the tree is gone. */
void scratch_remove(const Settings *settings);

/* The part of `path` after `folder`, which is empty or starts with a slash; NULL if outside. */
const char *scratch_path_below(const char *folder, const char *path);
