/* The worker's task that reads a profile. reading.h describes the reply. */
#pragma once

#include "grader/jail/worker.h"

/* Reads file 0. Request: {"name", "program", "most_functions", "digest": whether to make one,
 * "binary" and "sidecar": the numbers of those files, if given}. */
WorkerTask profile_task;
