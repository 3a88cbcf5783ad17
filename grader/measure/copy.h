/* A copy of a lab, for another machine to grade with. */
#pragma once

#include "grader/lab/lab.h"

/* Writes rubric.yaml, what it names, what its generators and checkers read, the secret and the
 * inputs. Only a bundle gets the target's key. `more` holds keys to add to the rubric, and may be
 * NULL. The checkers' files are left in the lab's `reads`. */
gboolean copy_lab(Lab *lab, const char *folder, gboolean is_bundle, json_t *more, GError **error);

/* Only adds those of one workload's checker, if it has one. */
void copy_note_checker(Lab *lab, const Workload *workload);

/* Copies a folder that the rubric names into `folder`, and returns the relative path that it has
 * there. The caller frees it. */
char *copy_attachment(const Lab *lab, guint attachment, const char *folder, GError **error);
