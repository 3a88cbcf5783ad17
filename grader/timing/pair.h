/* Measures pairs, two programs once each under the same conditions, until the answer is settled. */
#pragma once

#include "grader/jail/job.h"
#include "grader/timing/round.h"

typedef struct PairSpec PairSpec;
struct PairSpec {
    /* Prepares one side's run on `cpus`, and sets `*job`, which belongs to the returned run. */
    void *(*start)(PairSpec *spec, Side side, const cpu_set_t *cpus, Job **job, GError **error);
    /* Judges a run that has ended. `*cost` holds its own seconds, and lower is better. */
    gboolean (*judge)(PairSpec *spec, Side side, void *run, double *cost, GError **error);
    GDestroyNotify release;
    void *data;
    PairRequest request;     /* the caller sets `cores`, `enough` and `reference` */
    unsigned calls;          /* if both sides time a region: a turn is then one call */
    gboolean tries_cores;    /* the first pair only finds out how many are needed */
    gboolean may_take_turns; /* cleared once a run shows that pausing it would be unfair */
};

typedef struct {
    double budget;      /* in seconds; the least pairs are measured whatever they take */
    size_t least_pairs; /* 0 for as many as an interval needs */
    gboolean (*is_settled)(const GPtrArray *all, const void *data);
    gboolean (*is_clear)(const GPtrArray *all, const void *data); /* as in a PairRequest, or NULL */
    const void *data;
    const int *scheduler; /* its socket; NULL if this process runs its own rounds */
} SeriesOptions;

Usage pair_usage(const Job *job);

/* Adds pairs to each of the series in `all`, by the spec with the same index. */
gboolean pair_measure_series(PairSpec *specs, GPtrArray *all, const SeriesOptions *options,
                             GError **error);
