/* The work that is the same for every submission, done ahead of time. */
#pragma once

#include "grader/checks/check.h"

/* A copy of each Workload that the check runs, for each count of cores. The caller owns it. */
GArray *prepare_list_runs(const Check *check);

/* Makes the inputs, the references' builds and the expected outputs. What needs the target
 * machine, or more cores than this one has, is left for later. */
gboolean prepare_lab(Lab *lab, gboolean runs_here, GError **error);

/* Writes all that another machine needs to grade: rubric.yaml, what it names, the secret, and the
 * inputs in PREPARE_STORE. `more` holds keys to add to the rubric, and may be NULL. */
#define PREPARE_STORE ".perfgrade/store"
gboolean prepare_copy(Lab *lab, const char *folder, gboolean with_ssh, json_t *more,
                      GError **error);

/* Copies a folder that the rubric names into `folder`, and returns the relative path that it has
 * there. The caller frees it. */
char *prepare_attach(const Lab *lab, guint attachment, const char *folder, GError **error);
