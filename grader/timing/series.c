#include "grader/timing/series.h"

#include <math.h>

static const double least_cost = 1e-30;

static void series_free(void *series)
{
    g_free(((Series *)series)->pairs);
    g_free(series);
}

GPtrArray *series_new_list(void)
{
    return g_ptr_array_new_with_free_func(series_free);
}

Series *series_add(GPtrArray *all, const char *workload, int cores, double factor)
{
    g_ptr_array_add(all, g_memdup2(&(Series){workload, cores, factor, NULL, 0}, sizeof(Series)));
    return all->pdata[all->len - 1];
}

void series_add_pair(Series *series, Pair pair)
{
    series->pairs = g_renew(Pair, series->pairs, series->count + 1);
    series->pairs[series->count++] = pair;
}

double series_median_cost(const Series *series, Side side)
{
    g_autofree double *costs = g_new(double, series->count);
    for (size_t i = 0; i < series->count; i++)
        costs[i] = series->pairs[i].costs[side];
    return statistics_quantile(costs, series->count, 0.5);
}

double series_quantile(const Series *series, Side side, RunFact fact, double share)
{
    g_autofree double *values = g_new(double, series->count);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        Usage usage = series->pairs[i].usage[side];
        if (usage.seconds <= 0)
            continue;
        const double facts[] = {
            [FACT_COST] = fmax(series->pairs[i].costs[side], least_cost),
            [FACT_SECONDS] = usage.seconds,
            [FACT_CPU] = usage.cpu,
            [FACT_BLOCKED] = usage.blocked,
            [FACT_OWN_DOING] = fmin(usage.seconds, usage.cpu + usage.blocked),
            [FACT_OVERLAP] = fmax(usage.parallel, usage.cpu - usage.seconds) / usage.seconds,
        };
        values[count++] = facts[fact];
    }
    return statistics_quantile(values, count, share);
}

Sample series_sample(const Series *series, size_t index)
{
    const Pair *pair = &series->pairs[index];
    double ratio = fmax(pair->costs[SIDE_REFERENCE], least_cost) /
                   fmax(pair->costs[SIDE_SUBMISSION], least_cost);
    return (Sample){ratio * series->factor, pair->stopped};
}

Estimate series_estimate_one(const GPtrArray *all, size_t index)
{
    const Series *series = all->pdata[index];
    g_autofree Sample *samples = g_new(Sample, series->count);
    for (size_t i = 0; i < series->count; i++)
        samples[i] = series_sample(series, i);
    return statistics_estimate(samples, series->count, SERIES_ALPHA / all->len);
}

Estimate series_estimate(const GPtrArray *all, double cap)
{
    if (all->len == 0)
        return (Estimate){.high = INFINITY};
    g_autofree Estimate *estimates = g_new(Estimate, all->len);
    for (guint i = 0; i < all->len; i++)
        estimates[i] = series_estimate_one(all, i);
    return statistics_combine(estimates, all->len, cap);
}

Estimate series_range(const GPtrArray *all, double cap)
{
    g_autofree Estimate *ranges = g_new(Estimate, all->len);
    for (guint i = 0; i < all->len; i++) {
        const Series *series = all->pdata[i];
        ranges[i] = (Estimate){.low = INFINITY, .pairs = series->count};
        for (size_t pair = 0; pair < series->count; pair++) {
            ranges[i].low = fmin(ranges[i].low, series_sample(series, pair).ratio);
            ranges[i].high = fmax(ranges[i].high, series_sample(series, pair).ratio);
        }
    }
    return statistics_combine(ranges, all->len, cap);
}

gboolean series_is_crowded(const GPtrArray *all)
{
    for (guint i = 0; i < all->len; i++) {
        const Series *series = all->pdata[i];
        size_t crowded = 0;
        for (size_t pair = 0; pair < series->count; pair++)
            crowded += series->pairs[pair].crowded ? 1 : 0;
        if (2 * crowded > series->count)
            return TRUE;
    }
    return FALSE;
}
