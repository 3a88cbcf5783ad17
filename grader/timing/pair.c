/*
 * Noise comes in bursts of seconds. Two short runs, one after the other, meet the same burst. Two
 * long ones do not, so on a noisy host they take turns: each is paused while the other runs, in
 * slices that bring both to their ends together. A turn starts with cold caches, which costs a
 * program up to a few milliseconds, so turns are long, and are not taken on a steady host.
 */
#include "grader/timing/pair.h"

#include "grader/base/host.h"
#include "grader/timing/statistics.h"

#include <math.h>

/* The margin keeps a bound above `enough` when the submission's time varies. A reference that is
 * quick anyway is waited for, since an exact figure tells a student more. */
static const double stop_margin = 1.25;
static const double least_stop_seconds = 0.1;

static const double turn_seconds = 0.15; /* of the faster side */
static const double steady_spread = 1.04;
static const double most_blocked_share = 0.02;

static const char *const side_keys[] = {
    [SIDE_REFERENCE] = "reference", [SIDE_SUBMISSION] = "submission"};

typedef struct {
    void *run;
    Job *job;
    double turn;  /* in own seconds; infinite to run without a pause */
    double until; /* where its next turn ends */
    double cost;
    gboolean done;
} Runner;

typedef struct {
    Contest *contest;
    cpu_set_t cpus;
    Runner runners[2];
    double submission_cost; /* as far as it is known */
    guint64 peak_bytes;
    gboolean stopped;
} Pair;

static void release(Pair *pair, Side side)
{
    Runner *runner = &pair->runners[side];
    g_clear_pointer(&runner->run, pair->contest->release);
    runner->done = TRUE;
}

static void pair_clear(Pair *pair)
{
    release(pair, SIDE_REFERENCE);
    release(pair, SIDE_SUBMISSION);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

double pair_median_cost(const json_t *pairs, Side side)
{
    g_autofree double *costs = g_new(double, json_array_size(pairs));
    JSON_EACH (pair, pairs)
        costs[pair_index] = json_get_number(pair, side_keys[side]);
    return statistics_quantile(costs, json_array_size(pairs), 0.5);
}

/* Of every two pairs each side leads one, and a coin says which. The very first is led by the
 * submission if its time is needed to know when the reference may stop. */
static Side choose_leader(const Contest *contest, const json_t *pairs)
{
    size_t count = json_array_size(pairs);
    if (count % 2 == 1)
        return json_is(json_array_get(pairs, count - 1), "first", "reference") ? SIDE_SUBMISSION
                                                                               : SIDE_REFERENCE;
    return (count == 0 && isfinite(contest->enough)) || g_random_boolean() ? SIDE_SUBMISSION
                                                                           : SIDE_REFERENCE;
}

/* By the reference alone, over which the submission has no say. */
static gboolean host_is_steady(const json_t *pairs)
{
    double least = INFINITY;
    double most = 0;
    JSON_EACH (pair, pairs) {
        least = fmin(least, json_get_number(pair, "reference"));
        most = fmax(most, json_get_number(pair, "reference"));
    }
    return json_array_size(pairs) > 2 && most <= least * steady_spread;
}

/* Returns how many turns each side is expected to take. */
static int plan_turns(Pair *pair, const json_t *pairs, Side leader)
{
    double costs[] = {pair_median_cost(pairs, SIDE_REFERENCE),
                      pair_median_cost(pairs, SIDE_SUBMISSION)};
    gboolean wanted = pair->contest->may_take_turns && !host_is_steady(pairs);
    int turns = wanted ? (int)(fmin(costs[0], costs[1]) / turn_seconds) : 0;
    for (Side side = 0; side < 2; side++) {
        Runner *runner = &pair->runners[side];
        runner->turn = turns > 1 ? costs[side] / turns : INFINITY;
        /* Half a turn first, so that on average neither side runs earlier than the other. */
        runner->until = side == leader ? runner->turn / 2 : runner->turn;
    }
    pair->submission_cost = costs[SIDE_SUBMISSION];
    return turns;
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

/* A sleep would pass for free during a pause. */
static void note_conduct(Pair *pair, const SandboxReport *report)
{
    pair->peak_bytes += report->peak_bytes;
    if (report->ran_while_paused ||
        report->blocked_seconds > most_blocked_share * report->own_seconds)
        pair->contest->may_take_turns = FALSE;
}

static gboolean finish(Pair *pair, Side side, GError **error)
{
    Runner *runner = &pair->runners[side];
    const SandboxReport *report = &runner->job->report;
    note_conduct(pair, report);
    runner->cost = report->own_seconds;
    pair->stopped |= report->end == SANDBOX_PAUSED;
    if (report->end != SANDBOX_PAUSED &&
        !pair->contest->judge(pair->contest, side, runner->run, &runner->cost, error))
        return FALSE;
    if (side == SIDE_SUBMISSION)
        pair->submission_cost = runner->cost;
    release(pair, side);
    return TRUE;
}

static gboolean give_turn(Pair *pair, Side side, GError **error)
{
    Contest *contest = pair->contest;
    Runner *runner = &pair->runners[side];
    cpu_set_t cpus = first_cores(&pair->cpus, contest->cores[side]);
    if (!runner->run && !(runner->run = contest->start(contest, side, &cpus, &runner->job, error)))
        return FALSE;
    gboolean is_last = pair->runners[!side].done || isinf(runner->turn);
    double until = is_last ? INFINITY : runner->until;
    if (is_last && side == SIDE_REFERENCE && isfinite(contest->enough))
        until = fmax(stop_margin * contest->enough * pair->submission_cost, least_stop_seconds);
    runner->until += runner->turn;
    if (!job_continue(runner->job, until, error))
        return FALSE;
    return (runner->job->report.end == SANDBOX_PAUSED && !is_last) || finish(pair, side, error);
}

json_t *pair_measure(Contest *contest, json_t *pairs, GError **error)
{
    g_auto(Pair) pair = {.contest = contest};
    if (!host_pick_cores(MAX(contest->cores[0], contest->cores[1]), &pair.cpus, error))
        return NULL;
    Side leader = choose_leader(contest, pairs);
    int turns = plan_turns(&pair, pairs, leader);
    for (Side side = leader; !pair.runners[0].done || !pair.runners[1].done; side = !side) {
        if (!pair.runners[side].done && !give_turn(&pair, side, error))
            return NULL;
    }
    /* Turns keep both programs in memory at once. */
    if (json_array_size(pairs) == 0 && pair.peak_bytes > host_free_memory() / 2)
        contest->may_take_turns = FALSE;
    json_t *entry = json_pack("{sf sf ss so* so*}", "reference", pair.runners[SIDE_REFERENCE].cost,
                              "submission", pair.runners[SIDE_SUBMISSION].cost, "first",
                              side_keys[leader], "stopped", pair.stopped ? json_true() : NULL,
                              "turns", turns > 1 ? json_integer(turns) : NULL);
    json_array_append_new(pairs, entry);
    return entry;
}
