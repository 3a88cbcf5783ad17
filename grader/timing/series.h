/* Repeats pairs until the answer is settled. Its evidence is an array of series, one for each
 * contest: {"factor": what turns the measured ratio into the wanted one, "pairs": [...]}. */
#pragma once

#include "grader/timing/pair.h"
#include "grader/timing/statistics.h"

typedef struct {
    double budget;      /* in seconds; the least pairs are measured whatever they take */
    size_t least_pairs; /* 0 for as many as an interval needs */
    gboolean (*is_settled)(const json_t *all_series, const void *data);
    const void *data;
    const int *referee;                                               /* as in a Timetable */
    gboolean (*is_clear)(const json_t *all_series, const void *data); /* likewise; optional */
} Plan;

gboolean series_measure(Contest *contests, json_t *all_series, const Plan *plan, GError **error);

/* The rest are pure. Intervals hold 95% for all the series together. */
Sample series_sample(const json_t *series, const json_t *pair);
Estimate series_estimate_one(const json_t *all_series, size_t index);
Estimate series_estimate(const json_t *all_series, double cap);

/* From the lowest of the pairs to the highest. */
Estimate series_range(const json_t *all_series, double cap);

/* Whether most pairs had to share their cores with other work while on the wall clock. */
gboolean series_is_crowded(const json_t *all_series);

/* {key, "low", "high", "pairs", "settled", "at_least"}; a missing bound is null. */
json_t *series_describe(Estimate estimate, const char *key, gboolean settled);

/* That object in words: "95% interval 3.11 to 3.18, 7 pairs". The caller frees it. */
char *series_certainty(const json_t *described);
