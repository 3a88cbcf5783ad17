/* Measures two programs once each, under the same conditions. */
#pragma once

#include "grader/base/json.h"
#include "grader/jail/job.h"

typedef enum { SIDE_REFERENCE, SIDE_SUBMISSION } Side;

typedef struct Contest Contest;
struct Contest {
    /* Prepares one side's run on `cpus`, and sets `*job`, which belongs to the returned run. */
    void *(*start)(Contest *contest, Side side, const cpu_set_t *cpus, Job **job, GError **error);
    /* Judges a run that has ended. `*cost` holds its own seconds, and lower is better. */
    gboolean (*judge)(Contest *contest, Side side, void *run, double *cost, GError **error);
    GDestroyNotify release;
    void *data;
    unsigned cores[2]; /* by side */
    double enough; /* the ratio past which nothing changes; infinite to wait for the reference */
    gboolean may_take_turns; /* cleared once a run shows that pausing it would be unfair */
};

/* Appends {"reference": cost, "submission": cost, "first": side} to `pairs` and returns it, with
 * "stopped": true if the reference was not waited out, and "turns" if the two took turns. */
json_t *pair_measure(Contest *contest, json_t *pairs, GError **error);

double pair_median_cost(const json_t *pairs, Side side);
