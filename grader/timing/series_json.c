#include "grader/timing/series_json.h"

#include <math.h>

static int get_count(const json_t *object, const char *key, int least)
{
    return (int)CLAMP(json_get_number(object, key), least, G_MAXINT);
}

static Usage usage_from_json(const json_t *usage)
{
    return (Usage){json_get_number(usage, "seconds"), json_get_number(usage, "cpu"),
                   json_get_number(usage, "blocked"), json_get_number(usage, "parallel")};
}

static json_t *usage_to_json(Usage usage)
{
    return usage.seconds > 0
               ? json_pack("{sf sf sf sf}", "seconds", usage.seconds, "cpu", usage.cpu, "blocked",
                           usage.blocked, "parallel", usage.parallel)
               : NULL;
}

static Pair pair_from_json(const json_t *pair)
{
    return (Pair){
        .costs = {json_get_number(pair, "reference"), json_get_number(pair, "submission")},
        .usage = {usage_from_json(json_object_get(pair, "reference_usage")),
                  usage_from_json(json_object_get(pair, "submission_usage"))},
        .first = json_is(pair, "first", "reference") ? SIDE_REFERENCE : SIDE_SUBMISSION,
        .stopped = json_get_flag(pair, "stopped"),
        .crowded = json_get_flag(pair, "crowded"),
        .turns = get_count(pair, "turns", 1),
        .shared_by = get_count(pair, "shared_by", 1),
        .apart = json_get_flag(pair, "apart")};
}

GPtrArray *series_from_json(const json_t *stored)
{
    GPtrArray *all = series_new_list();
    JSON_EACH (item, stored) {
        Series *series = series_add(all, json_get_text(item, "workload"),
                                    get_count(item, "cores", 0), json_get_number(item, "factor"));
        JSON_EACH (pair, json_object_get(item, "pairs"))
            series_add_pair(series, pair_from_json(pair));
    }
    return all;
}

static json_t *pair_to_json(const Pair *pair)
{
    return json_pack("{sf sf ss so* so* so* so* so* so* so*}", "reference",
                     pair->costs[SIDE_REFERENCE], "submission", pair->costs[SIDE_SUBMISSION],
                     "first", pair->first == SIDE_REFERENCE ? "reference" : "submission", "stopped",
                     pair->stopped ? json_true() : NULL, "crowded",
                     pair->crowded ? json_true() : NULL, "turns",
                     pair->turns > 1 ? json_integer(pair->turns) : NULL, "shared_by",
                     pair->shared_by > 1 ? json_integer(pair->shared_by) : NULL, "apart",
                     pair->apart ? json_true() : NULL, "reference_usage",
                     usage_to_json(pair->usage[SIDE_REFERENCE]), "submission_usage",
                     usage_to_json(pair->usage[SIDE_SUBMISSION]));
}

json_t *series_to_json(const GPtrArray *all)
{
    json_t *stored = json_array();
    for (guint i = 0; i < all->len; i++) {
        const Series *series = all->pdata[i];
        json_t *pairs = json_array();
        for (size_t pair = 0; pair < series->count; pair++)
            json_array_append_new(pairs, pair_to_json(&series->pairs[pair]));
        json_t *workload = *series->workload ? json_text(series->workload) : NULL;
        json_t *cores = series->cores ? json_integer(series->cores) : NULL;
        json_array_append_new(stored, json_pack("{so* so* sf so}", "workload", workload, "cores",
                                                cores, "factor", series->factor, "pairs", pairs));
    }
    return stored;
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
