/* clang's OpenMP runtime, at least in version 14, aborts unless it can open a file of its own name
 * in /dev/shm. Landlock can grant that one file only if it exists already. The runtime takes it for
 * another copy's, so the command also needs KMP_DUPLICATE_LIB_OK=TRUE. */
#pragma once

#include "sandbox/settings.h"

/* Names the file for the command with this pid, and makes it one of its writable paths. */
void openmp_name_file(Settings *settings, pid_t command);

/* As the command's uid. A host without /dev/shm is no reason to fail. */
void openmp_create_file(const Settings *settings);
void openmp_remove_file(const Settings *settings);
