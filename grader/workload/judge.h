/* Whether a finished run's output is right. */
#pragma once

#include "grader/workload/run.h"

/* The bytes of each source in the workload's `compare.from`. The caller owns the array. */
GPtrArray *judge_collect(const Run *run, GError **error);

/* Runs the workload's checker on the first of each array. NULL stands for an empty output. */
Job *judge_run_checker(const RunContext *context, const char *inputs, const GPtrArray *actual,
                       const GPtrArray *expected, GError **error);

gboolean judge_needs_expected(const Workload *workload);

/* Sets the student's fault for wrong output. `expected` may be NULL if it is not needed. */
gboolean judge_outputs(const Run *run, const GPtrArray *actual, const GPtrArray *expected,
                       GError **error);

/* Saved outputs are the files 0, 1 and so on of a folder. */
GPtrArray *judge_read_outputs(const char *folder, size_t count, GError **error);
gboolean judge_write_outputs(const char *folder, const GPtrArray *outputs, GError **error);
