/* From paired ratios to an estimate whose interval stays valid however often it is looked at. */
#pragma once

#include <glib.h>

typedef struct {
    double ratio;
    gboolean at_least; /* the true ratio is this or more */
} Sample;

typedef struct {
    double value;
    double low;  /* 0 while there are too few samples */
    double high; /* infinite then, and where samples are only lower bounds */
    size_t pairs;
    gboolean at_least;
} Estimate;

/* The interval runs from the k-th smallest to the k-th largest of n samples. Returns k, or 0 if
 * there is no interval yet. A confidence sequence of Howard and Ramdas, arXiv:1906.09712. */
size_t statistics_rank(size_t n, double alpha);

/* The least n whose rank is not 0. */
size_t statistics_least_samples(double alpha);

/* The interval is that of the median, and the value lies within it. */
Estimate statistics_estimate(const Sample *samples, size_t count, double alpha);

/* The geometric mean, with each estimate counting for at most `cap`. One estimate stays as it is.
 */
Estimate statistics_combine(const Estimate *estimates, size_t count, double cap);

/* Sorts `values`, and gives the one that `share` of them do not exceed; 0 if there are none. */
double statistics_quantile(double *values, size_t count, double share);
