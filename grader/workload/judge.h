/* Whether a finished run's output is right. */
#pragma once

#include "grader/workload/run.h"

/* The bytes of each source in the workload's `compare.from`. The caller owns the array. */
GPtrArray *judge_collect(const Run *run, GError **error);

gboolean judge_needs_expected(const Workload *workload);

/* Sets the student's fault for wrong output. `expected` may be NULL if it is not needed. */
gboolean judge_outputs(const Run *run, const GPtrArray *actual, const GPtrArray *expected,
                       GError **error);
