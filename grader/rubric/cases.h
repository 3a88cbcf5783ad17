/* A workload with `for` becomes one plain workload per case, in the document itself. Handouts,
 * bundles and keys then need to know nothing of it. The cases of `sort` are named `sort[n=1]`. */
#pragma once

#include "grader/rubric/rubric.h"

/* Replaces each such entry of `workloads` by its cases. */
gboolean cases_expand(Rubric *rubric, Node *workloads, GError **error);

/* Whether `name` stands for `workload`: it is its name, or that of which it is a case. */
gboolean cases_name_covers(const char *name, const Workload *workload);
