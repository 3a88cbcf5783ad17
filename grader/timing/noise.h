/* How steady this host is, from a program timed against itself. */
#pragma once

#include "grader/jail/worker.h"

/* {"speedup": which should be 1, "pair_error": the share that nine pairs in ten stay within}. */
json_t *noise_measure(GError **error);

/* The program: it walks a table of the size at which neighbours compete for the cache. */
WorkerTask noise_task;
