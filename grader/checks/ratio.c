/* The scoring half of ratio.h. */
#include "grader/checks/ratio.h"

#include <math.h>

gboolean ratio_check_rule(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                          GError **error)
{
    const RatioRule *rule = target;
    return rule->cap == 0 || rule->cap >= curve_top(&rule->curve) ||
           node_fault(node_get(node, "cap"), error,
                      "is below the curve's top, which nobody could then reach");
}

double ratio_cap(const RatioRule *rule)
{
    return rule->cap > 0 ? rule->cap : curve_top(&rule->curve);
}

/* The chance of a miss is shared among the series. */
static Estimate estimate_series(const json_t *series, size_t series_count)
{
    Estimate measured =
        pairs_estimate(json_object_get(series, "pairs"), RATIO_ALPHA / (double)series_count);
    return statistics_scale(measured, json_get_number(series, "factor"));
}

static Estimate estimate_all(const json_t *evidence, double cap)
{
    const json_t *all = json_object_get(evidence, "series");
    size_t count = json_array_size(all);
    if (count == 0)
        return (Estimate){.high = INFINITY};
    g_autofree Estimate *estimates = g_new(Estimate, count);
    JSON_EACH (series, all)
        estimates[series_index] = estimate_series(series, count);
    return statistics_combine(estimates, count, cap);
}

gboolean ratio_is_settled(const RatioRule *rule, const json_t *evidence)
{
    Estimate estimate = estimate_all(evidence, ratio_cap(rule));
    return curve_share(&rule->curve, estimate.high) - curve_share(&rule->curve, estimate.low) <=
           rule->precision;
}

static json_t *describe_series(const json_t *evidence, const char *key)
{
    const json_t *all = json_object_get(evidence, "series");
    json_t *described = json_array();
    JSON_EACH (series, all) {
        json_t *entry = json_copy(series);
        Estimate estimate = estimate_series(series, json_array_size(all));
        json_object_set_new(entry, key, json_real(estimate.value));
        if (estimate.at_least)
            json_object_set_new(entry, "at_least", json_true());
        json_array_append_new(described, entry);
    }
    return described;
}

static json_t *describe_curve(const Curve *curve)
{
    json_t *points = json_array();
    for (size_t i = 0; i < curve->count; i++)
        json_array_append_new(points,
                              json_pack("[ff]", curve->points[i].ratio, curve->points[i].share));
    return points;
}

RatioSummary ratio_score(const RatioRule *rule, const json_t *evidence, const char *key,
                         Verdict *verdict)
{
    Estimate estimate = estimate_all(evidence, ratio_cap(rule));
    gboolean settled = ratio_is_settled(rule, evidence);
    verdict->share = curve_share(&rule->curve, estimate.value);
    verdict->data = pairs_describe(estimate, key, settled);
    json_object_set_new(verdict->data, "series", describe_series(evidence, key));
    json_object_set_new(verdict->data, "curve", describe_curve(&rule->curve));
    if (rule->leaderboard)
        json_object_set_new(verdict->data, "leaderboard",
                            json_real(estimate_all(evidence, INFINITY).value));

    RatioSummary summary = {.estimate = estimate};
    g_autofree char *certainty = pairs_certainty(estimate, settled);
    g_snprintf(summary.amount, sizeof summary.amount, "%s%.2f",
               estimate.at_least ? "at least " : "", estimate.value);
    g_snprintf(summary.certainty, sizeof summary.certainty, " (%s)", certainty);
    return summary;
}
