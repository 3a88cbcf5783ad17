/* Proves the sandbox by having it reach for the grader's secrets. */
#pragma once

#include "grader/jail/worker.h"

/* Fails, with the fix as the hint, unless all that was given to jail_hide is out of reach. */
gboolean boundary_prove(Jail *jail, GError **error);

/* For students' own code: keeps what confinement this host has, and goes on without the rest. */
void boundary_make_do(Jail *jail);

/* The `sandbox` object of a result; the caller owns it. */
json_t *boundary_describe(const Jail *jail);

WorkerTask boundary_probe_task;
