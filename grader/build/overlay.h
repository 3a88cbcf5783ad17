/* Lays the staff's files and the student's together. */
#pragma once

#include "grader/base/json.h"
#include "grader/rubric/rubric.h"

/* Writes to `copy` the tree that `spec` builds, after its `take` and `protect`. */
gboolean overlay_tree(const BuildSpec *spec, const char *tree, const char *starter,
                      const char *copy, GError **error);

/* The files of `staff`, the build's folder in the starter, that the student cannot replace. */
GPtrArray *overlay_staff_files(const BuildSpec *spec, const char *staff);

/* Adds to a failed build's fault a file that `take` left out, or whose changes it ignored.
 * Returns FALSE. */
gboolean overlay_explain_missing(const BuildSpec *spec, const char *tree, const char *starter,
                                 GError **error);

/* Appends a note for each protected file that the student changed. */
void overlay_note_differences(const BuildSpec *spec, const char *tree, const char *starter,
                              json_t *notes);

/* Copies `files`, which are relative paths, over whatever `to` has in their place. */
gboolean overlay_files(const char *from, const char *to, const GPtrArray *files, GError **error);
