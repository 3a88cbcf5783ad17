/*
 * A run takes a fixed time for setting up, plus a time in proportion to its figure's cost. So the
 * starter and the solution give a line from the figure to the time. The line is flat where the
 * harness runs for a fixed time or mostly sets up, and the clock then says little.
 */
#include "grader/timing/doubt.h"

#include <math.h>

static const double slack_seconds = 0.01;
static const double noise = 1.3;
/* Past the factor of two by which a harness varies that doubles its rounds until time is up. */
static const double beyond_doubt = 2.2;
static const double extraordinary = 4;
static const double past_the_solution = 100;
static const double absurd = 1e5;

typedef struct {
    double cost;
    double seconds; /* 0 if unknown */
} Point;

static Point point_of(const Series *probes)
{
    return (Point){series_quantile(probes, SIDE_SUBMISSION, FACT_COST, 0.5),
                   series_quantile(probes, SIDE_SUBMISSION, FACT_SECONDS, 0.5)};
}

static gboolean exceeds(double seconds, double expected, double factor)
{
    return seconds > expected * factor + slack_seconds;
}

/* The most that a run with this cost needs, whatever share of `known` is setting up. */
static double most_seconds(Point known, double cost)
{
    return known.seconds * fmax(1, cost / known.cost);
}

/* A flat line cannot be told from a lie here, so only a person can refuse. */
static Doubt by_starter_alone(Point claim, Point starter, double cap)
{
    double ratio = starter.cost / claim.cost;
    double outside = starter.seconds / claim.seconds;
    if (ratio > 1000 * outside)
        return DOUBT_EXTRAORDINARY_FIGURE;
    /* As if half of the starter's run were setting up. */
    double expected = starter.seconds * (1 + 1 / ratio) / 2;
    return (ratio > noise && exceeds(claim.seconds, expected, 1.1)) ||
                   fmin(ratio, cap) > extraordinary * outside
               ? DOUBT_UNCONFIRMED_FIGURE
               : DOUBT_NONE;
}

static Doubt by_both(Point claim, Point slow, Point fast)
{
    double most = most_seconds(fast, claim.cost);
    if (slow.cost < noise * fast.cost || slow.seconds < noise * fast.seconds) {
        double least = fmin(slow.seconds, fast.seconds) * fmin(1, claim.cost / fast.cost);
        return exceeds(claim.seconds, fmax(most, slow.seconds), beyond_doubt) ||
                       exceeds(least, claim.seconds, extraordinary)
                   ? DOUBT_UNCONFIRMED_FIGURE
                   : DOUBT_NONE;
    }
    if (claim.cost > slow.cost)
        return DOUBT_NONE;
    double slope = (slow.seconds - fast.seconds) / (slow.cost - fast.cost);
    double expected = fmax(fast.seconds + slope * (claim.cost - fast.cost),
                           fast.seconds * fmin(1, claim.cost / fast.cost));
    if (claim.cost * noise < slow.cost &&
        exceeds(claim.seconds, fmax(expected, fast.seconds), beyond_doubt))
        return DOUBT_IMPOSSIBLE_FIGURE;
    /* Beyond the solution the line is a guess, and gets more room. */
    return exceeds(claim.seconds, fmin(fmax(expected, fast.seconds), 1.5 * expected), noise)
               ? DOUBT_UNCONFIRMED_FIGURE
               : DOUBT_NONE;
}

/* The cost that the score rests on. The median would miss a lie in three runs of seven. */
static double claimed_cost(const Series *series)
{
    g_autofree Sample *samples = g_new(Sample, series->count);
    for (size_t i = 0; i < series->count; i++)
        samples[i] = (Sample){series->pairs[i].costs[SIDE_SUBMISSION], FALSE};
    return statistics_estimate(samples, series->count, SERIES_ALPHA).value;
}

Doubt doubt_figure(const Series *series, Probes probes, double cap)
{
    Point claim = {claimed_cost(series),
                   series_quantile(series, SIDE_SUBMISSION, FACT_OWN_DOING, 0)};
    Point starter = point_of(probes.starter);
    Point solution = point_of(probes.solution);
    gboolean starter_is_best =
        solution.seconds == 0 || (starter.seconds > 0 && starter.cost < solution.cost);
    Point best = starter_is_best ? starter : solution;
    if (claim.seconds == 0 || best.seconds == 0)
        return DOUBT_NONE;
    if (best.cost > absurd * claim.cost && claim.seconds > best.seconds / 10)
        return DOUBT_IMPOSSIBLE_FIGURE;
    if (solution.seconds == 0)
        return by_starter_alone(claim, starter, cap);
    Doubt doubt = DOUBT_NONE;
    if (starter.seconds > 0)
        doubt = by_both(claim, starter_is_best ? solution : starter, best);
    else if (exceeds(claim.seconds, most_seconds(solution, claim.cost), noise) ||
             exceeds(solution.seconds * fmin(1, claim.cost / solution.cost), claim.seconds,
                     extraordinary))
        doubt = DOUBT_UNCONFIRMED_FIGURE;
    return doubt < DOUBT_FIRST_REFUSED && best.cost > extraordinary * claim.cost
               ? DOUBT_EXTRAORDINARY_FIGURE
               : doubt;
}

/* Such a harness may well run longer for a quicker program, so only the figure's size is left. */
Doubt doubt_boxed_figure(const Series *series, Probes probes)
{
    Point solution = point_of(probes.solution);
    double least = solution.seconds > 0 ? solution.cost / past_the_solution
                                        : point_of(probes.starter).cost / absurd;
    return claimed_cost(series) < least ? DOUBT_EXTRAORDINARY_FIGURE : DOUBT_NONE;
}

Doubt doubt_baseline_figure(const Series *series, Probes probes)
{
    double worst = fmax(series_quantile(probes.starter, SIDE_REFERENCE, FACT_COST, 0.5),
                        series_quantile(probes.solution, SIDE_REFERENCE, FACT_COST, 0.5));
    return worst > 0 && series_quantile(series, SIDE_REFERENCE, FACT_COST, 0.25) > 1.5 * worst
               ? DOUBT_UNCONFIRMED_FIGURE
               : DOUBT_NONE;
}
