#include "grader/timing/statistics.h"

#include <math.h>
#include <stdlib.h>

/* The log of 2^n B(s + 1/2, n - s + 1/2) / B(1/2, 1/2): the evidence against a candidate median
 * that has s of n samples below it. */
static double log_evidence(double n, double s)
{
    return n * G_LN2 + lgamma(s + 0.5) + lgamma(n - s + 0.5) - lgamma(n + 1) - log(G_PI);
}

size_t statistics_rank(size_t n, double alpha)
{
    size_t rank = 0;
    while (2 * rank < n && log_evidence((double)n, (double)rank) >= -log(alpha))
        rank++;
    return rank;
}

size_t statistics_least_samples(double alpha)
{
    size_t n = 1;
    while (statistics_rank(n, alpha) == 0)
        n++;
    return n;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(const double *sorted, size_t count)
{
    return sqrt(sorted[(count - 1) / 2] * sorted[count / 2]);
}

/* The geometric mean of the middle half, in which a sample on its edge counts in part. On a noisy
 * host it errs up to a quarter less than the median, and outliers still do not move it. */
static double middle_half_of(const double *sorted, size_t count)
{
    double quarter = (double)count / 4;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = fmin((double)i + 1, 3 * quarter) - fmax((double)i, quarter);
        sum += weight > 0 ? weight * log(sorted[i]) : 0;
    }
    return exp(sum / (2 * quarter));
}

Estimate statistics_estimate(const Sample *samples, size_t count, double alpha)
{
    if (count == 0)
        return (Estimate){.high = INFINITY};
    g_autofree double *least = g_new(double, count);
    g_autofree double *most = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        least[i] = samples[i].ratio;
        most[i] = samples[i].at_least ? INFINITY : samples[i].ratio;
    }
    qsort(least, count, sizeof *least, by_value);
    qsort(most, count, sizeof *most, by_value);
    size_t rank = statistics_rank(count, alpha);
    double low = rank ? least[rank - 1] : 0;
    double high = rank ? most[count - rank] : INFINITY;
    /* Lower bounds can be ranked, but not averaged. */
    double value = isinf(most[count - 1]) ? median_of(least, count) : middle_half_of(least, count);
    return (Estimate){
        .value = CLAMP(value, low, high),
        .low = low,
        .high = high,
        .pairs = count,
        .at_least = median_of(most, count) > median_of(least, count),
    };
}

Estimate statistics_combine(const Estimate *estimates, size_t count, double cap)
{
    if (count == 1)
        return *estimates;
    Estimate mean = {.value = 1, .low = 1, .high = 1};
    double power = 1 / (double)count;
    gboolean all_capped = TRUE;
    for (const Estimate *part = estimates; part < estimates + count; part++) {
        mean.value *= pow(fmin(part->value, cap), power);
        mean.low *= pow(fmin(part->low, cap), power);
        mean.high *= pow(fmin(part->high, cap), power);
        mean.pairs += part->pairs;
        mean.at_least |= part->at_least && part->value < cap;
        all_capped &= part->value >= cap;
    }
    /* Rounding must not put full marks out of reach. */
    if (all_capped) {
        mean.value = mean.high = cap;
        mean.low = fmin(mean.low, cap);
    }
    return mean;
}

double statistics_quantile(double *values, size_t count, double share)
{
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, by_value);
    return values[MIN((size_t)(share * (double)count), count - 1)];
}
