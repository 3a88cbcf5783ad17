/* The work that is the same for every submission, done ahead of time. */
#pragma once

#include "grader/checks/check.h"

/* A copy of each Workload that the check runs, for each count of cores. The caller owns it. */
GArray *prepare_list_runs(const Check *check);

/* Makes the inputs, the references' builds and the expected outputs. What needs the target
 * machine, or more cores than this one has, is left for later. */
gboolean prepare_lab(Lab *lab, GError **error);
