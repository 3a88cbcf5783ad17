/* Finds the files that a check asks for in a clean tree. */
#pragma once

#include "grader/rubric/values.h"

/* The sorted files that match any of `globs`, in any letter case. `*` stays within a folder, and
 * `**` does not. The caller owns the array. */
GPtrArray *lookup_matches(const char *tree, Words globs);

/* Sets the student's fault for finding none, with the near misses. Returns FALSE. */
gboolean lookup_missing(const char *tree, Words globs, GError **error);

/* As lookup_matches, but finding none is that fault. */
GPtrArray *lookup_required(const char *tree, Words globs, GError **error);

/* Fails if the file holds something in place of the work: a Git LFS pointer. */
gboolean lookup_check_content(const char *tree, const char *file, GError **error);
