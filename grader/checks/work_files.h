/* Which of a build's source files do the work, as opposed to a harness or a dummy. */
#pragma once

#include "grader/lab/lab.h"

extern const char *const source_globs[];

/* The reply of build/dwarf.h for the build's program. */
json_t *work_inspect(const Build *build, GError **error);

/* An array of the reply's units, each with its "file" in the project. One with no debug
 * information is "bare". It is empty if no unit can be traced to a file. */
json_t *work_files(const Lab *lab, const Build *build, const json_t *reply);
