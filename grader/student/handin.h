/* What a student's folder would become when handed in, and the traps on the way. Nothing here
 * writes in that folder or its repository. */
#pragma once

#include "grader/lab/lab.h"

/* Returns the crate that `cargo package` makes, for a lab that is one, and else `folder` itself.
 * Appends a note for each trap. The caller frees the path. */
char *handin_prepare(Lab *lab, const char *folder, json_t *notes);

/* Writes what handin_prepare returned as the archive `path`. */
gboolean handin_pack(Lab *lab, const char *prepared, const char *path, GError **error);

/* Globs for the files that the rubric's checks read. The caller frees them. */
GStrv handin_wanted(const Rubric *rubric);

/* traps.c: `tree` is the clean tree of what would be handed in. */
void traps_find(Lab *lab, const char *folder, const char *tree, gboolean is_crate, json_t *notes);
