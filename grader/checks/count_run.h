/* One run on the simulated machine of assets/simulator.inc. */
#pragma once

#include "grader/lab/lab.h"

/* Compiles the simulator on first use. The caller frees its path. */
char *count_find_simulator(Jail *jail, GError **error);

/* Returns the simulator's report: the events `inside` and `outside` the counted part, which is
 * `function` or else the program, the `calls` to it that returned, and the `threads` that were
 * started. The run must end well, and with `checks_output` its output must be right. */
json_t *count_run(Project *project, const Workload *workload, const char *function,
                  gboolean checks_output, GError **error);
