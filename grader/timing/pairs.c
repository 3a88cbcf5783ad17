#include "grader/timing/pairs.h"

#include "grader/base/host.h"

#include <math.h>

/* The margin keeps a bound above `enough` when the submission's time varies. A reference that is
 * quick anyway is waited for, since an exact figure tells a student more. */
static const double stop_margin = 1.25;
static const double least_stop_seconds = 0.1;
static const double least_cost = 1e-6;

static const char *const side_keys[] = {
    [SIDE_REFERENCE] = "reference", [SIDE_SUBMISSION] = "submission"};

static const json_t *last_of(const json_t *pairs)
{
    return json_array_get(pairs, json_array_size(pairs) - 1);
}

/* Of every two pairs each side leads one, and a coin says which. The very first is led by the
 * submission if its time is needed to know when the reference may stop. */
static Side choose_leader(const Contest *contest, const json_t *pairs)
{
    size_t count = json_array_size(pairs);
    if (count % 2 == 1)
        return json_is(last_of(pairs), "first", "reference") ? SIDE_SUBMISSION : SIDE_REFERENCE;
    return (count == 0 && isfinite(contest->enough)) || g_random_boolean() ? SIDE_SUBMISSION
                                                                           : SIDE_REFERENCE;
}

static cpu_set_t first_cores(const cpu_set_t *all, unsigned count)
{
    cpu_set_t some;
    CPU_ZERO(&some);
    for (size_t cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&some) < (int)count; cpu++) {
        if (CPU_ISSET(cpu, all))
            CPU_SET(cpu, &some);
    }
    return some;
}

gboolean pairs_add(const Contest *contest, json_t *pairs, GError **error)
{
    cpu_set_t all;
    if (!host_pick_cores(MAX(contest->cores[0], contest->cores[1]), &all, error))
        return FALSE;
    Side leader = choose_leader(contest, pairs);
    Reading readings[2] = {[SIDE_SUBMISSION].cost = json_get_number(last_of(pairs), "submission")};
    for (unsigned turn = 0; turn < 2; turn++) {
        Side side = (leader + turn) % 2;
        double stop_at = INFINITY;
        if (side == SIDE_REFERENCE && isfinite(contest->enough))
            stop_at = fmax(stop_margin * contest->enough * readings[SIDE_SUBMISSION].cost,
                           least_stop_seconds);
        cpu_set_t cpus = first_cores(&all, contest->cores[side]);
        if (!contest->run(contest, side, &cpus, stop_at, &readings[side], error))
            return FALSE;
    }
    json_array_append_new(
        pairs, json_pack("{sf sf ss so*}", "reference", readings[SIDE_REFERENCE].cost, "submission",
                         readings[SIDE_SUBMISSION].cost, "first", side_keys[leader], "stopped",
                         readings[SIDE_REFERENCE].stopped ? json_true() : NULL));
    return TRUE;
}

Estimate pairs_estimate(const json_t *pairs, double alpha)
{
    g_autofree Sample *samples = g_new(Sample, json_array_size(pairs));
    JSON_EACH (pair, pairs) {
        double reference = fmax(json_get_number(pair, "reference"), least_cost);
        double submission = fmax(json_get_number(pair, "submission"), least_cost);
        samples[pair_index] = (Sample){reference / submission, json_get_flag(pair, "stopped")};
    }
    return statistics_median(samples, json_array_size(pairs), alpha);
}

static json_t *bound(double value)
{
    return value > 0 && isfinite(value) ? json_real(value) : json_null();
}

json_t *pairs_describe(Estimate estimate, const char *key, gboolean settled)
{
    return json_pack("{sf so so sI sb so*}", key, estimate.value, "low", bound(estimate.low),
                     "high", bound(estimate.high), "pairs", (json_int_t)estimate.pairs, "settled",
                     settled, "at_least", estimate.at_least ? json_true() : NULL);
}

char *pairs_certainty(Estimate estimate, gboolean settled)
{
    GString *text = g_string_new("");
    if (estimate.low > 0 && isfinite(estimate.high))
        g_string_printf(text, "95%% interval %.2f to %.2f, ", estimate.low, estimate.high);
    else if (estimate.low > 0)
        g_string_printf(text, "95%% sure of %.2f or more, ", estimate.low);
    g_string_append_printf(text, "%zu pair%s%s", estimate.pairs, estimate.pairs == 1 ? "" : "s",
                           settled ? "" : ", unsettled");
    return g_string_free(text, FALSE);
}
