/* A series is the pairs of one workload. A check may have several, which travel together as a
 * GPtrArray of Series. Their intervals hold 95% for all of them at once. Nothing here measures. */
#pragma once

#include "grader/timing/statistics.h"

#define SERIES_ALPHA 0.05

typedef enum { SIDE_REFERENCE, SIDE_SUBMISSION } Side;

/* What the supervisor saw of a run, in seconds. All are 0 in pairs that were stored without it. */
typedef struct {
    double seconds; /* that it was charged */
    double cpu;
    double blocked;  /* while no thread wanted a core */
    double parallel; /* while two or more did */
} Usage;

typedef struct {
    double costs[2]; /* by side; lower is better */
    Usage usage[2];
    Side first;
    gboolean stopped; /* the reference was not waited out */
    gboolean crowded; /* it needed several cores, and they were not idle */
    int turns;
    int shared_by;  /* the number of pairs in its round */
    gboolean apart; /* it ran before or after all that were near the reference */
} Pair;

typedef struct {
    const char *workload; /* borrowed; "" for plain commands, whose `cores` is 0 */
    int cores;
    double factor; /* turns the measured ratio into the wanted one */
    Pair *pairs;
    size_t count;
} Series;

GPtrArray *series_new_list(void);
Series *series_add(GPtrArray *all, const char *workload, int cores, double factor);
void series_add_pair(Series *series, Pair pair);

typedef enum {
    FACT_COST,
    FACT_SECONDS,
    FACT_CPU,
    FACT_BLOCKED,
    FACT_OWN_DOING, /* the most of its seconds that were not spent behind a neighbour */
    FACT_OVERLAP,   /* the share of its seconds in which threads worked, or wanted to, together */
} RunFact;

/* Over the runs of one side that have a usage; 0 if none has. */
double series_quantile(const Series *series, Side side, RunFact fact, double share);

double series_median_cost(const Series *series, Side side);
Sample series_sample(const Series *series, size_t index);
Estimate series_estimate_one(const GPtrArray *all, size_t index);
Estimate series_estimate(const GPtrArray *all, double cap);

/* From the lowest of the pairs to the highest. */
Estimate series_range(const GPtrArray *all, double cap);

/* Whether most pairs had to share their cores with other work while on the wall clock. */
gboolean series_is_crowded(const GPtrArray *all);
