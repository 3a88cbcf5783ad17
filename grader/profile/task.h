/* The worker's task that reads a profile. */
#pragma once

#include "grader/jail/worker.h"

/* Reads file 0. Request: {"name", "program"}. Reply: {"kind", "samples", "digest"}, and either
 * "program": {"path", "samples"} or, if that program is not in it, "other_program". */
WorkerTask profile_task;
