/* Presets describe the student's machine as well as their build. */
#pragma once

#include "grader/build/build.h"

/* Rewrites the project's presets as ones that any supported CMake can use on this host. Sets
 * `*chosen`, which the caller frees, to the one that stands for `wanted`, or to NULL if none does.
 */
gboolean cmake_presets_adapt(const Build *build, const char *wanted, char **chosen, GError **error);
