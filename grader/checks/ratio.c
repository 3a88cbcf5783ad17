/* The scoring half of ratio.h. */
#include "grader/checks/ratio.h"

#include <math.h>

static const double clear_margin = 1.1;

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

gboolean ratio_is_settled(const json_t *all_series, const void *data)
{
    const RatioRule *rule = data;
    Estimate estimate = series_estimate(all_series, ratio_cap(rule));
    /* Neighbours only ever take from a parallel speedup. */
    double high = series_is_crowded(all_series) ? INFINITY : estimate.high;
    return curve_share(&rule->curve, high) - curve_share(&rule->curve, estimate.low) <=
           rule->precision;
}

gboolean ratio_is_clear(const json_t *all_series, const void *data)
{
    const RatioRule *rule = data;
    Estimate range = series_range(all_series, clear_margin * ratio_cap(rule));
    /* The first pair finds that out. Among seven, one rough pair hardly counts. */
    if (range.pairs == 0)
        return rule->min_pairs == 0;
    return curve_share(&rule->curve, range.high * clear_margin) -
               curve_share(&rule->curve, range.low / clear_margin) <=
           rule->precision;
}

char *ratio_describe_rule(const RatioRule *rule)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < rule->curve.count; i++)
        g_string_append_printf(text, "%g:%g ", rule->curve.points[i].ratio,
                               rule->curve.points[i].share);
    g_string_append_printf(text, "cap %g, budget %g, precision %g", rule->cap, rule->budget,
                           rule->precision);
    return g_string_free(text, FALSE);
}

/* What stayed unsettled under the same rule has had its budget. */
gboolean ratio_wants_more(const void *rule, const json_t *evidence)
{
    g_autofree char *now = ratio_describe_rule(rule);
    return !json_is(evidence, "rule", now) &&
           !ratio_is_settled(json_object_get(evidence, "series"), rule);
}

static json_t *describe_series(const json_t *all_series, const char *key)
{
    json_t *described = json_array();
    JSON_EACH (series, all_series) {
        json_t *entry = json_copy(series);
        Estimate estimate = series_estimate_one(all_series, series_index);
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
    const json_t *all_series = json_object_get(evidence, "series");
    Estimate estimate = series_estimate(all_series, ratio_cap(rule));
    verdict->share = curve_share(&rule->curve, estimate.value);
    verdict->data = series_describe(estimate, key, ratio_is_settled(all_series, rule));
    json_object_set_new(verdict->data, "measure", json_string(key));
    json_object_set_new(verdict->data, "series", describe_series(all_series, key));
    json_object_set_new(verdict->data, "curve", describe_curve(&rule->curve));
    if (rule->leaderboard)
        json_object_set_new(verdict->data, "leaderboard",
                            json_real(series_estimate(all_series, INFINITY).value));

    RatioSummary summary = {.value = estimate.value};
    g_autofree char *certainty = series_certainty(verdict->data);
    g_snprintf(summary.amount, sizeof summary.amount, "%s%.2f",
               estimate.at_least ? "at least " : "", estimate.value);
    g_snprintf(summary.certainty, sizeof summary.certainty, " (%s)", certainty);
    return summary;
}

void ratio_hint(const RatioRule *rule, const char *unit, const char *advice, Verdict *verdict)
{
    if (verdict->share < 1)
        verdict_hint(verdict, "%g%s earns full marks. %s", curve_top(&rule->curve), unit, advice);
}
