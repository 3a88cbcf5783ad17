/*
 * Lets one process, the referee, run heats for the workers that it forked. A worker sends an Entry
 * over its socket, takes the turns that it is called to, and rests until it gets its Outcome.
 */
#pragma once

#include "grader/timing/heat.h"

/* In the worker, in place of heat_run. */
gboolean referee_enter(int socket, Entrant *entrant, GError **error);

/* In the referee: a worker, which heat_run can use once it has entered. */
typedef struct {
    Entrant entrant;
    int socket;
} Delegate;

/* Waits for its entry. Returns FALSE if the worker has ended instead. */
gboolean referee_admit(Delegate *delegate);

/* Sends it its outcome, and so lets it go on. */
void referee_dismiss(const Delegate *delegate);
