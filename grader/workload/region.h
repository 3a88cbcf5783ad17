/* The grader's side of a workload with `timed: region`. sandbox/region.h has the design. */
#pragma once

#include "grader/workload/run.h"

/* After the first call's inputs are in `folder`, makes those of the others. */
gboolean region_generate_later_inputs(const RunContext *context, const char *folder,
                                      GError **error);

/* Sets the student's fault unless the program made each call as perfgrade.h asks. */
gboolean region_check_calls(const Run *run, GError **error);

/* What the supervisor took at the stops. A file that the program wrote itself never counts. */
GBytes *region_output(const Run *run, const char *name, GError **error);
