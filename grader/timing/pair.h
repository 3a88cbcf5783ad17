/* Measures two programs once each, under the same conditions. */
#pragma once

#include "grader/base/json.h"
#include "grader/jail/job.h"
#include "grader/timing/heat.h"

typedef struct Contest Contest;
struct Contest {
    /* Prepares one side's run on `cpus`, and sets `*job`, which belongs to the returned run. */
    void *(*start)(Contest *contest, Side side, const cpu_set_t *cpus, Job **job, GError **error);
    /* Judges a run that has ended. `*cost` holds its own seconds, and lower is better. */
    gboolean (*judge)(Contest *contest, Side side, void *run, double *cost, GError **error);
    GDestroyNotify release;
    void *data;
    unsigned cores[2];    /* by side */
    gboolean tries_cores; /* the first pair only finds out how many are needed */
    double enough;        /* as in an Entry, like the next */
    const void *reference;
    gboolean may_take_turns; /* cleared once a run shows that pausing it would be unfair */
    guint64 peak_bytes;      /* of the last pair */
};

/* The time that a series of pairs has, and who hands out the machine. */
typedef struct {
    const int *referee; /* its socket; NULL if this process decides */
    double spent;       /* on its own pairs, and not while others had the machine */
    double patience;    /* left to wait for idle cores */
    gboolean is_clear;  /* as in an Entry */
} Timetable;

/* Appends {"reference": cost, "submission": cost, "first": side} to `pairs`. Where they apply, it
 * also has "stopped" (the reference was not waited out), "crowded", "turns", "shared_by" and
 * "apart". */
gboolean pair_measure(Contest *contest, json_t *pairs, Timetable *timetable, GError **error);

double pair_median_cost(const json_t *pairs, Side side);
