/*
 * The time that a command is charged.
 *
 * On one core that is its CPU time plus the time it spent blocked: waiting for a neighbour to
 * leave the core is free, and sleeping is not. On several cores it is wall time. So it is for
 * untrusted processes, which can hide their children's CPU time.
 */
#pragma once

#include "sandbox/proc.h"
#include "sandbox/report.h"
#include "sandbox/settings.h"

#include <sys/resource.h>

typedef struct {
    bool charges_cpu;
    double setup_cpu_seconds;
    double sampled_at; /* monotonic seconds */
    bool was_idle;
    SandboxReport *report; /* receives the running totals */
} Meter;

Meter meter_new(const Settings *settings, SandboxReport *report);

/* Charges the time from `sampled_at` to now. */
void meter_sample(Meter *meter, const Census *census);

/* Replaces the sampled totals with the kernel's exact ones, once the tree is reaped. */
void meter_finish(Meter *meter, const struct rusage *usage, Schedule main_thread);

/* In place of fmin and fmax: loading libm would slow every launch. */
static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}
