/* What the sandbox refused a run, for the message of a run that failed. */
#pragma once

#include "grader/workload/run.h"

/* A sentence or two, or NULL. The caller frees it. */
char *refusal_describe(const Run *run);
