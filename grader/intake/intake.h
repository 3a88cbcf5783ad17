/* From a submission in any form to a clean tree of folders and regular files. */
#pragma once

#include "grader/base/json.h"
#include "grader/jail/jail.h"

/* Returns the tree's path, in the jail's private folder; the caller frees it. A student's fault
 * means that the submission is not usable. Notes on what was done are appended to `notes`. */
char *intake_submission(Jail *jail, const char *submission, const char *starter, json_t *notes,
                        GError **error);

/* A copy of the starter or the solution, without its clutter and build output. */
char *intake_reference(Jail *jail, const char *folder, GError **error);
