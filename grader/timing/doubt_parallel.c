/*
 * A neighbour stretches wall time. It cannot stop threads from wanting a core together, make a
 * program sleep, or take CPU time off a run, so the rules rest on those. The baseline is the side
 * with fewer cores.
 */
#include "grader/timing/doubt.h"

#include <math.h>

static const double slack_seconds = 0.003;
static const double least_overlap = 0.05;
static const double least_gain = 1.15;
static const double slow = 1.2;
static const double very_slow = 1.5;
static const double least_work = 0.6;

static double usual(const Series *series, Side side, RunFact fact)
{
    return series_quantile(series, side, fact, 0.5);
}

static double least(const Series *series, Side side, RunFact fact)
{
    return series_quantile(series, side, fact, 0);
}

static gboolean is_serial(const Series *series)
{
    return series_quantile(series, SIDE_SUBMISSION, FACT_OVERLAP, 0.7) < least_overlap;
}

static gboolean has_both_sides(const Series *series)
{
    return usual(series, SIDE_REFERENCE, FACT_SECONDS) > 0 &&
           usual(series, SIDE_SUBMISSION, FACT_SECONDS) > 0;
}

/* CPU time for each piece of work, as a share of the baseline's. */
static double work_share(const Series *series, double growth)
{
    return (usual(series, SIDE_SUBMISSION, FACT_CPU) / growth + slack_seconds) /
           (least(series, SIDE_REFERENCE, FACT_CPU) + slack_seconds);
}

/* Whether the baseline would be as quick as the other side, but for its sleeping. */
static gboolean gains_by_sleeping(const Series *series, double growth)
{
    double asleep = least(series, SIDE_REFERENCE, FACT_BLOCKED) -
                    usual(series, SIDE_SUBMISSION, FACT_BLOCKED) / growth;
    double awake = least(series, SIDE_REFERENCE, FACT_CPU);
    double other = least(series, SIDE_SUBMISSION, FACT_CPU) / MAX(series->cores, 1) / growth;
    return asleep > awake / 4 + slack_seconds && awake < least_gain * other;
}

/* In some labs the point of threads is to wait together. */
static gboolean overlaps_waiting(const Series *solution, double growth)
{
    double baseline = usual(solution, SIDE_REFERENCE, FACT_SECONDS);
    return has_both_sides(solution) &&
           usual(solution, SIDE_REFERENCE, FACT_BLOCKED) > baseline / 2 &&
           baseline * growth > least_gain * usual(solution, SIDE_SUBMISSION, FACT_SECONDS);
}

static gboolean has_slow_baseline(const Series *series, Probes probes, double growth)
{
    double reference = fmax(usual(probes.starter, SIDE_REFERENCE, FACT_SECONDS),
                            usual(probes.solution, SIDE_REFERENCE, FACT_SECONDS));
    double baseline = least(series, SIDE_REFERENCE, FACT_OWN_DOING) - slack_seconds;
    if (reference == 0 || baseline < slow * reference)
        return FALSE;
    /* Parallel code may be slow on one core, if it does the same work on more and wins there. */
    double cpu = least(series, SIDE_SUBMISSION, FACT_CPU);
    double at_best = cpu / MAX(series->cores, 1) + least(series, SIDE_SUBMISSION, FACT_BLOCKED);
    return reference * growth < least_gain * at_best ||
           (baseline > very_slow * reference &&
            usual(series, SIDE_SUBMISSION, FACT_CPU) / growth < least_work * baseline);
}

Doubt doubt_parallel(const Series *series, Probes probes, double growth)
{
    if (!has_both_sides(series))
        return DOUBT_NONE;
    gboolean may_wait = overlaps_waiting(probes.solution, growth);
    if (!may_wait && is_serial(series))
        return DOUBT_SERIAL;
    if (!may_wait && gains_by_sleeping(series, growth))
        return DOUBT_SLEEPS;
    if (has_slow_baseline(series, probes, growth))
        return DOUBT_SLOW_BASELINE;
    /* More cores bring more cache, and the solution shows what that saves. The rest is a better
     * algorithm, whose threads may be working or only spinning: no clock tells which. */
    double expected =
        has_both_sides(probes.solution) ? fmin(1, work_share(probes.solution, growth)) : 1;
    return work_share(series, growth) < least_work * expected ? DOUBT_LESS_WORK : DOUBT_NONE;
}
