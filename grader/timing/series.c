#include "grader/timing/series.h"

#include "grader/base/progress.h"

#include <math.h>

enum { MOST_PAIRS = 400 };

static const double alpha = 0.05;
static const double least_cost = 1e-30;

static gboolean measure_round(Contest *contests, json_t *all_series, Timetable *timetable,
                              GError **error)
{
    JSON_EACH (series, all_series) {
        if (!pair_measure(&contests[series_index], json_object_get(series, "pairs"), timetable,
                          error))
            return FALSE;
    }
    return TRUE;
}

gboolean series_measure(Contest *contests, json_t *all_series, const Plan *plan, GError **error)
{
    size_t least = plan->least_pairs
                       ? plan->least_pairs
                       : statistics_least_samples(alpha / (double)json_array_size(all_series));
    least -=
        MIN(least - 1, json_array_size(json_object_get(json_array_get(all_series, 0), "pairs")));
    Timetable timetable = {.referee = plan->referee, .patience = plan->budget / 2};
    for (size_t round = 0; round < MAX(least, MOST_PAIRS); round++) {
        double spent = timetable.spent;
        if (round >= least && (plan->is_settled(all_series, plan->data) ||
                               spent + spent / (double)round > plan->budget))
            break;
        timetable.is_clear = plan->is_clear && plan->is_clear(all_series, plan->data);
        progress_show_bar(fmin((double)round / (double)least, spent / plan->budget),
                          "Measuring pair %zu", round + 1);
        if (!measure_round(contests, all_series, &timetable, error))
            return FALSE;
    }
    return TRUE;
}

Sample series_sample(const json_t *series, const json_t *pair)
{
    double ratio = fmax(json_get_number(pair, "reference"), least_cost) /
                   fmax(json_get_number(pair, "submission"), least_cost);
    return (Sample){ratio * json_get_number(series, "factor"), json_get_flag(pair, "stopped")};
}

Estimate series_estimate_one(const json_t *all_series, size_t index)
{
    const json_t *series = json_array_get(all_series, index);
    const json_t *pairs = json_object_get(series, "pairs");
    g_autofree Sample *samples = g_new(Sample, json_array_size(pairs));
    JSON_EACH (pair, pairs)
        samples[pair_index] = series_sample(series, pair);
    return statistics_estimate(samples, json_array_size(pairs),
                               alpha / (double)json_array_size(all_series));
}

Estimate series_estimate(const json_t *all_series, double cap)
{
    size_t count = json_array_size(all_series);
    if (count == 0)
        return (Estimate){.high = INFINITY};
    g_autofree Estimate *estimates = g_new(Estimate, count);
    for (size_t i = 0; i < count; i++)
        estimates[i] = series_estimate_one(all_series, i);
    return statistics_combine(estimates, count, cap);
}

Estimate series_range(const json_t *all_series, double cap)
{
    g_autofree Estimate *ranges = g_new(Estimate, json_array_size(all_series));
    JSON_EACH (series, all_series) {
        Estimate *range = &ranges[series_index];
        *range = (Estimate){.low = INFINITY};
        JSON_EACH (pair, json_object_get(series, "pairs")) {
            range->low = fmin(range->low, series_sample(series, pair).ratio);
            range->high = fmax(range->high, series_sample(series, pair).ratio);
            range->pairs++;
        }
    }
    return statistics_combine(ranges, json_array_size(all_series), cap);
}

gboolean series_is_crowded(const json_t *all_series)
{
    JSON_EACH (series, all_series) {
        size_t crowded = 0;
        JSON_EACH (pair, json_object_get(series, "pairs"))
            crowded += json_get_flag(pair, "crowded") ? 1 : 0;
        if (2 * crowded > json_array_size(json_object_get(series, "pairs")))
            return TRUE;
    }
    return FALSE;
}

static json_t *bound(double value)
{
    return value > 0 && isfinite(value) ? json_real(value) : json_null();
}

json_t *series_describe(Estimate estimate, const char *key, gboolean settled)
{
    return json_pack("{sf so so sI sb so*}", key, estimate.value, "low", bound(estimate.low),
                     "high", bound(estimate.high), "pairs", (json_int_t)estimate.pairs, "settled",
                     settled, "at_least", estimate.at_least ? json_true() : NULL);
}

char *series_certainty(const json_t *described)
{
    double low = json_get_number(described, "low");
    double high = json_get_number(described, "high");
    double pairs = json_get_number(described, "pairs");
    GString *text = g_string_new("");
    if (low > 0 && high > 0)
        g_string_printf(text, "95%% interval %.2f to %.2f, ", low, high);
    else if (low > 0)
        g_string_printf(text, "95%% sure of %.2f or more, ", low);
    g_string_append_printf(text, "%.0f pair%s%s", pairs, pairs == 1 ? "" : "s",
                           json_get_flag(described, "settled") ? "" : ", unsettled");
    return g_string_free(text, FALSE);
}
