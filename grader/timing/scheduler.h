/* Lets one process, the scheduler, run rounds for the workers that it forked. A worker sends a
 * request over its socket, takes the turns that it is given, and rests until it gets an outcome. */
#pragma once

#include "grader/timing/round.h"

typedef enum { MACHINE_UNUSED, MACHINE_SHARED, MACHINE_ALONE } MachineUse;

/* This process's part in sharing the machine. Each descriptor may be -1. */
typedef struct {
    int lock;   /* which other perfgrade processes respect */
    int socket; /* in a worker, to the scheduler */
    MachineUse use;
} Scheduler;

#define SCHEDULER_ALONE ((Scheduler){-1, -1, MACHINE_UNUSED})

/* From here on, this process and others that did the same never disturb each other's timings. */
gboolean scheduler_join(Scheduler *scheduler, GError **error);
void scheduler_leave(Scheduler *scheduler);
void scheduler_lock(Scheduler *scheduler, MachineUse use);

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
