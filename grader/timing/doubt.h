/*
 * Reasons not to believe a measured ratio. Nothing here measures. Each rule takes the submission's
 * best run and the references' usual one, since a neighbour can only slow a run down.
 */
#pragma once

#include "grader/timing/series.h"

/* From the mildest to the gravest. A person decides those before DOUBT_FIRST_REFUSED. */
typedef enum {
    DOUBT_NONE,
    DOUBT_EXTRAORDINARY_FIGURE,
    DOUBT_UNCONFIRMED_FIGURE,
    DOUBT_LESS_WORK,
    DOUBT_IMPOSSIBLE_FIGURE,
    DOUBT_SLOW_BASELINE,
    DOUBT_SLEEPS,
    DOUBT_SERIAL,
    DOUBT_FIRST_REFUSED = DOUBT_IMPOSSIBLE_FIGURE,
} Doubt;

/* A probe is a run of the starter or the solution in the place of one side of a series. Probes are
 * kept as pairs, in which a side that was not run has no usage. Either series may be empty. */
typedef struct {
    const Series *starter;
    const Series *solution;
} Probes;

/* For a series whose costs come from a printed figure. A ratio past `cap` earns no more. */
Doubt doubt_figure(const Series *series, Probes probes, double cap);

/* Likewise, from a harness that repeats the work until its time is up. */
Doubt doubt_boxed_figure(const Series *series, Probes probes);

/* For a submission against itself. Its side has `growth` times the other's work. */
Doubt doubt_parallel(const Series *series, Probes probes, double growth);

/* For a submission against itself, by a printed figure. */
Doubt doubt_baseline_figure(const Series *series, Probes probes);
