/* The scoring half of ratio.h. */
#include "grader/checks/ratio.h"

#include "grader/checks/scrutiny.h"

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

/* Whether all ratios from `low` to `high` earn the same score, as far as the rule cares. */
static gboolean is_level(const RatioRule *rule, double low, double high)
{
    return curve_share(&rule->curve, high) - curve_share(&rule->curve, low) <= rule->precision;
}

gboolean ratio_is_settled(const GPtrArray *all, const void *rule)
{
    Estimate estimate = series_estimate(all, ratio_cap(rule));
    /* Neighbours only ever take from a parallel speedup. */
    return is_level(rule, estimate.low, series_is_crowded(all) ? INFINITY : estimate.high);
}

gboolean ratio_is_clear(const GPtrArray *all, const void *data)
{
    const RatioRule *rule = data;
    Estimate range = series_range(all, clear_margin * ratio_cap(rule));
    /* The first pair finds that out. Among seven, one rough pair hardly counts. */
    if (range.pairs == 0)
        return rule->min_pairs == 0;
    return is_level(rule, range.low / clear_margin, range.high * clear_margin);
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
    g_autoptr(GPtrArray) all = series_from_json(json_object_get(evidence, "series"));
    return !json_is(evidence, "rule", now) && !ratio_is_settled(all, rule);
}

static json_t *describe_series(const GPtrArray *all, const char *key)
{
    json_t *described = series_to_json(all);
    JSON_EACH (series, described) {
        Estimate estimate = series_estimate_one(all, series_index);
        json_object_set_new(series, key, json_real(estimate.value));
        if (estimate.at_least)
            json_object_set_new(series, "at_least", json_true());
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
    g_autoptr(GPtrArray) all = series_from_json(json_object_get(evidence, "series"));
    Estimate estimate = series_estimate(all, ratio_cap(rule));
    verdict->share = curve_share(&rule->curve, estimate.value);
    Ratio *ratio = &verdict->ratio;
    *ratio = (Ratio){.is_measured = TRUE,
                     .at_least = estimate.at_least,
                     .unsettled = !ratio_is_settled(all, rule),
                     .value = estimate.value,
                     .lowest = INFINITY,
                     .leaderboard = rule->leaderboard ? series_estimate(all, INFINITY).value : 0};
    for (guint i = 0; i < all->len; i++)
        ratio->lowest = fmin(ratio->lowest, series_estimate_one(all, i).value);
    verdict->data = series_describe(estimate, key, !ratio->unsettled);
    json_object_set_new(verdict->data, "measure", json_string(key));
    json_object_set_new(verdict->data, "series", describe_series(all, key));
    json_object_set_new(verdict->data, "curve", describe_curve(&rule->curve));
    if (rule->leaderboard)
        json_object_set_new(verdict->data, "leaderboard", json_real(ratio->leaderboard));

    RatioSummary summary = {.value = estimate.value};
    summary.median_cost = all->len ? series_median_cost(all->pdata[0], SIDE_SUBMISSION) : 0;
    g_autofree char *certainty = series_certainty(verdict->data);
    g_snprintf(summary.amount, sizeof summary.amount, "%s%.2f",
               estimate.at_least ? "at least " : "", estimate.value);
    g_snprintf(summary.certainty, sizeof summary.certainty, " (%s)", certainty);
    return summary;
}

gboolean ratio_conclude(const RatioRule *rule, const json_t *evidence, const char *unit,
                        const char *advice, Verdict *verdict)
{
    if (scrutiny_score(rule, evidence, verdict))
        return FALSE;
    if (verdict->share < 1)
        verdict_hint(verdict, "%g%s earns full marks. %s", curve_top(&rule->curve), unit, advice);
    return TRUE;
}
