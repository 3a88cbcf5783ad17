/* The functions that a harness relies on to start, to read the clock and to print. */
#pragma once

#include "grader/jail/worker.h"

extern const char *const reserved_functions[];

/* Replies with `defined`: each of them that one of the call's ELF files defines, with the number of
 * that file. A statically linked program is passed over, as it holds the C library's own. */
WorkerTask reserved_task;
