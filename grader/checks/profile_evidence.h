/* The measuring half of the `profile` check. */
#pragma once

#include "grader/lab/lab.h"

/* The profiles that match `globs`: for each a reading (see profile/reading.h) or a fault, with its
 * "file", and "from_starter" if the starter has the same. `build` may be NULL. With `wants_names`,
 * programs are rebuilt to name the functions. Finding no file is the student's fault. */
json_t *profile_evidence(Project *submission, Words globs, const BuildSpec *build,
                         gboolean wants_names, GError **error);
