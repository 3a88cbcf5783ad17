/* The scoring half of ratio.h. */
#include "grader/checks/ratio.h"

#include "grader/checks/scrutiny.h"

#include <math.h>

static const double clear_margin = 1.1;

/* How far below a step an estimate may lie and still be on its edge. Without this bound, a wide
 * interval would earn the step, and a program could widen its own. */
static const double widest_edge = 1.03;

gboolean ratio_check_rule(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                          GError **error)
{
    const RatioRule *rule = target;
    if (rule->curve.count == 0)
        return node_fault(node, error, "the key `curve` is missing; give it, or `steps`");
    return rule->cap == 0 || rule->cap >= curve_top(&rule->curve) ||
           node_fault(node_get(node, "cap"), error,
                      "is below the curve's top, which nobody could then reach");
}

double ratio_cap(const RatioRule *rule)
{
    return rule->cap > 0 ? rule->cap : curve_top(&rule->curve);
}

double ratio_share(const RatioRule *rule, Estimate estimate)
{
    const Curve *curve = &rule->curve;
    double step = curve_next_step(curve, estimate.value);
    double edge = widest_edge;
    /* Close steps leave less room. */
    for (size_t i = 0; i < curve->count && curve->points[i].ratio < step; i++)
        edge = fmin(widest_edge, pow(step / curve->points[i].ratio, 0.25));
    gboolean is_on_edge = step > 0 && step <= fmin(estimate.high, estimate.value * edge);
    return curve_share(curve, is_on_edge ? step : estimate.value);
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

gboolean ratio_has_enough(const GPtrArray *all, const void *rule)
{
    Estimate whole = series_estimate(all, INFINITY);
    return ratio_is_settled(all, rule) &&
           (!((const RatioRule *)rule)->is_ranked || whole.high <= whole.low * widest_edge);
}

gboolean ratio_is_clear(const GPtrArray *all, const void *data)
{
    const RatioRule *rule = data;
    Estimate range = series_range(all, clear_margin * ratio_cap(rule));
    if (rule->is_ranked)
        return FALSE;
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
    if (rule->curve.shape != CURVE_LOG)
        g_string_append_printf(text, ", %s", curve_shape_names[rule->curve.shape]);
    if (rule->is_ranked)
        g_string_append(text, ", ranked");
    return g_string_free(text, FALSE);
}

/* What stayed unsettled under the same rule has had its budget. */
gboolean ratio_wants_more(const void *rule, const json_t *evidence)
{
    g_autofree char *now = ratio_describe_rule(rule);
    g_autoptr(GPtrArray) all = series_from_json(json_object_get(evidence, "series"));
    return !json_is(evidence, "rule", now) && !ratio_has_enough(all, rule);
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
    verdict->share = ratio_share(rule, estimate);
    Estimate whole = series_estimate(all, INFINITY);
    Ratio *ratio = &verdict->ratio;
    *ratio = (Ratio){.is_measured = TRUE,
                     .at_least = estimate.at_least,
                     .unsettled = !ratio_is_settled(all, rule),
                     .value = estimate.value,
                     .lowest = INFINITY,
                     .whole = whole.value,
                     .whole_high = whole.high,
                     .figure = all->len > 0,
                     .is_unchecked = rule->is_time_boxed,
                     .leaderboard = rule->leaderboard ? whole.value : 0};
    for (guint i = 0; i < all->len; i++) {
        ratio->lowest = fmin(ratio->lowest, series_estimate_one(all, i).value);
        ratio->figure *= pow(series_median_cost(all->pdata[i], SIDE_SUBMISSION), 1.0 / all->len);
    }
    verdict->data = series_describe(estimate, key, !ratio->unsettled);
    json_object_set_new(verdict->data, "measure", json_string(key));
    json_object_set_new(verdict->data, "series", describe_series(all, key));
    json_object_set_new(verdict->data, "curve", describe_curve(&rule->curve));
    if (rule->curve.shape != CURVE_LOG)
        json_object_set_new(verdict->data, "shape",
                            json_string(curve_shape_names[rule->curve.shape]));
    if (rule->leaderboard)
        json_object_set_new(verdict->data, "leaderboard", json_real(ratio->leaderboard));

    RatioSummary summary = {.value = estimate.value};
    summary.median_cost = all->len ? series_median_cost(all->pdata[0], SIDE_SUBMISSION) : 0;
    g_autofree char *certainty = series_certainty(verdict->data);
    g_snprintf(summary.amount, sizeof summary.amount, "%s%.2f",
               estimate.at_least ? "at least " : "", estimate.value);
    g_snprintf(summary.certainty, sizeof summary.certainty, " (%s%s)", certainty,
               verdict->share > curve_share(&rule->curve, estimate.value)
                   ? "; on the edge of a step, which counts as reached"
                   : "");
    return summary;
}

gboolean ratio_conclude(const RatioRule *rule, const json_t *evidence, const char *unit,
                        const char *advice, Verdict *verdict)
{
    if (scrutiny_score(rule, evidence, verdict))
        return FALSE;
    double step = 0;
    for (size_t i = rule->curve.count; i-- > 0 && rule->curve.points[i].share > verdict->share;)
        step = rule->curve.points[i].ratio;
    if (rule->curve.shape == CURVE_STEPS && step > 0 && step < curve_top(&rule->curve))
        verdict_hint(verdict, "The next step is at %g%s, and %g%s earns full marks. %s", step, unit,
                     curve_top(&rule->curve), unit, advice);
    else if (verdict->share < 1)
        verdict_hint(verdict, "%g%s earns full marks. %s", curve_top(&rule->curve), unit, advice);
    return TRUE;
}
