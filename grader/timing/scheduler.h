/* Lets one process, the scheduler, run rounds for the workers that it forked. A worker sends a
 * request over its socket, takes the turns that it is given, and rests until it gets an outcome. */
#pragma once

#include "grader/timing/round.h"

/* In the worker, in place of round_run. */
gboolean scheduler_request(int socket, PendingPair *pending, GError **error);

/* In the scheduler: a worker, whose pair round_run can use once it is accepted. */
typedef struct {
    PendingPair pending;
    int socket;
    pid_t pid;
} Worker;

/* Waits for the worker's request. Returns FALSE if the worker has ended instead. */
gboolean scheduler_accept(Worker *worker);

/* Sends the worker its outcome, and so lets it go on. */
void scheduler_release(const Worker *worker);
