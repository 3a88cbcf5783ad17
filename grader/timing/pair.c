/*
 * Noise comes in bursts of seconds. Two short runs, one after the other, meet the same burst. Two
 * long ones do not, so on a noisy host they take turns: each is paused while the other runs, in
 * slices that bring both to their ends together. A turn starts with cold caches, which costs a
 * program up to a few milliseconds, so turns are long, and are not taken on a steady host.
 */
#include "grader/timing/pair.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/timing/scheduler.h"

#include <math.h>

enum { MOST_PAIRS = 400 };

static const double steady_spread = 1.04;
static const double most_blocked_share = 0.02;

typedef struct {
    PendingPair pending;
    PairSpec *spec;
    void *runs[2]; /* by side, as are the next */
    Job *jobs[2];
    RunState states[2];
    GError *failure;
} PairRuns;

/* Of every two pairs each side goes first in one, and a coin says which. The submission opens the
 * series if its time is needed to know when the reference may stop. */
static Side choose_first(const PairSpec *spec, const Series *series)
{
    if (series->count % 2 == 1)
        return series->pairs[series->count - 1].first == SIDE_REFERENCE ? SIDE_SUBMISSION
                                                                        : SIDE_REFERENCE;
    gboolean needs_time = series->count == 0 && isfinite(spec->request.enough);
    return needs_time || g_random_boolean() ? SIDE_SUBMISSION : SIDE_REFERENCE;
}

/* By the reference alone, over which the submission has no say. */
static gboolean host_is_steady(const Series *series)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < series->count; i++) {
        least = fmin(least, series->pairs[i].costs[SIDE_REFERENCE]);
        most = fmax(most, series->pairs[i].costs[SIDE_REFERENCE]);
    }
    return series->count > 2 && most <= least * steady_spread;
}

static PairRequest request_for(const PairSpec *spec, const Series *series, double patience,
                               gboolean is_clear)
{
    PairRequest request = spec->request;
    request.first = choose_first(spec, series);
    request.seconds[SIDE_REFERENCE] = series_median_cost(series, SIDE_REFERENCE);
    request.seconds[SIDE_SUBMISSION] = series_median_cost(series, SIDE_SUBMISSION);
    request.turns = 1;
    request.patience = spec->tries_cores && series->count == 0 ? 0 : patience;
    /* The cores are only known to be idle as a round starts. */
    request.is_clear = is_clear && MAX(request.cores[0], request.cores[1]) == 1;
    double turns = fmin(request.seconds[0], request.seconds[1]) / TURN_SECONDS;
    /* Turns keep both programs in memory at once. Its size is known after one pair. */
    turns = spec->calls ? spec->calls : host_is_steady(series) ? 1 : turns;
    if (spec->may_take_turns && turns >= 2 && request.peak_bytes > 0 &&
        request.peak_bytes <= host_free_memory() / 2)
        request.turns = (int)turns;
    return request;
}

Usage pair_usage(const Job *job)
{
    RegionTimes times = job_times(job);
    return (Usage){times.seconds, times.cpu, times.blocked, times.parallel};
}

static RunStatus advance(PairRuns *pair, const Turn *turn, GError **error)
{
    PairSpec *spec = pair->spec;
    Side side = turn->side;
    if (!pair->runs[side])
        pair->runs[side] = spec->start(spec, side, &turn->cpus, &pair->jobs[side], error);
    if (!pair->runs[side] || !job_continue(pair->jobs[side], turn->until, error))
        return RUN_FAILED;
    const SandboxReport *report = &pair->jobs[side]->report;
    RunState *state = &pair->states[side];
    state->usage = pair_usage(pair->jobs[side]);
    state->cost = state->usage.seconds;
    state->peak_bytes = report->peak_bytes;
    state->waits =
        !spec->calls && report->blocked_seconds > most_blocked_share * report->own_seconds;
    state->ran_out_of_turn = report->ran_while_paused;
    if (report->end == SANDBOX_PAUSED)
        return turn->is_last ? RUN_STOPPED : RUN_OPEN;
    return spec->judge(spec, side, pair->runs[side], &state->cost, error) ? RUN_ENDED : RUN_FAILED;
}

/* After its submission has failed, a pair may still have to run the reference for others. */
static RunState take_turn(PendingPair *pending, const Turn *turn)
{
    PairRuns *pair = (PairRuns *)pending;
    RunState *state = &pair->states[turn->side];
    g_autoptr(GTimer) timer = g_timer_new();
    state->status = advance(pair, turn, pair->failure ? NULL : &pair->failure);
    if (state->status != RUN_OPEN)
        g_clear_pointer(&pair->runs[turn->side], pair->spec->release);
    state->wall_seconds += g_timer_elapsed(timer, NULL);
    return *state;
}

/* Joins rounds until one gives a pair that counts. */
static gboolean measure_pair(PairSpec *spec, PairRequest request, const int *scheduler,
                             PairOutcome *outcome, GError **error)
{
    if (!host_has_cores(MAX(request.cores[0], request.cores[1]), error))
        return FALSE;
    do {
        PairRuns pair = {.pending = {.request = request, .take_turn = take_turn}, .spec = spec};
        if (!scheduler)
            round_run((PendingPair *[]){&pair.pending}, 1);
        gboolean ran = !scheduler || scheduler_request(*scheduler, &pair.pending, error);
        g_clear_pointer(&pair.runs[SIDE_REFERENCE], spec->release);
        g_clear_pointer(&pair.runs[SIDE_SUBMISSION], spec->release);
        g_autoptr(GError) failure = pair.failure;
        if (!ran || failure)
            return ran && fault_repeat(error, failure);
        *outcome = pair.pending.outcome;
    } while (!outcome->counts);
    spec->request.peak_bytes = outcome->runs[0].peak_bytes + outcome->runs[1].peak_bytes;
    for (const RunState *run = outcome->runs; run < outcome->runs + 2; run++)
        spec->may_take_turns &= !run->waits && !run->ran_out_of_turn;
    return TRUE;
}

gboolean pair_measure_series(PairSpec *specs, GPtrArray *all, const SeriesOptions *options,
                             GError **error)
{
    size_t least = options->least_pairs ? options->least_pairs
                                        : statistics_least_samples(SERIES_ALPHA / all->len);
    least -= MIN(least - 1, ((const Series *)all->pdata[0])->count);
    double spent = 0; /* on its own pairs, and not while others had the machine */
    double patience = options->budget / 2;
    for (size_t added = 0; added < MAX(least, MOST_PAIRS); added++) {
        if (added >= least && (options->is_settled(all, options->data) ||
                               spent + spent / (double)added > options->budget))
            break;
        gboolean is_clear = options->is_clear && options->is_clear(all, options->data);
        progress_show_bar(fmin((double)added / (double)least, spent / options->budget),
                          "Measuring pair %zu", added + 1);
        for (guint i = 0; i < all->len; i++) {
            PairRequest request = request_for(&specs[i], all->pdata[i], patience, is_clear);
            PairOutcome outcome = {0};
            if (!measure_pair(&specs[i], request, options->scheduler, &outcome, error))
                return FALSE;
            patience -= outcome.waited;
            spent += outcome.waited + outcome.runs[0].wall_seconds + outcome.runs[1].wall_seconds;
            series_add_pair(all->pdata[i], outcome.pair);
        }
    }
    return TRUE;
}
