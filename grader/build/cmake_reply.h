/* CMake's File API, which a project cannot turn off as it can compile_commands.json. */
#pragma once

#include "grader/build/build.h"

/* The path of the query file, below the binary folder, that makes CMake describe its targets. */
#define CMAKE_BINARY_FOLDER "cmake"
#define CMAKE_QUERY ".cmake/api/v1/query/codemodel-v2"

/* Sets the build's artifact, target and flags from the reply in `binary_folder`, a path below the
 * build's folder. A NULL `target` takes the first program. Returns FALSE if there is no such one.
 */
gboolean cmake_reply_read(Build *build, const char *binary_folder, const char *target);
