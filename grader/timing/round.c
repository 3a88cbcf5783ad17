#include "grader/timing/round.h"

#include "grader/base/host.h"

#include <math.h>
#include <string.h>

enum { MOST_NEAR = 8, LOOK_EVERY_MICROSECONDS = 20000 };

/* The margin keeps a bound above `enough` when the submission's time varies. A reference that is
 * quick anyway is waited for, since an exact figure tells a student more. */
static const double stop_margin = 1.25;
static const double least_stop_seconds = 0.1;

/* Of other submissions, between one and the reference. Noise hardly changes in that time. */
static const double widest_gap_seconds = 2 * TURN_SECONDS;

/* Where a run is, in time, as seen from the reference's. */
typedef enum { APART_BEFORE = -2, NEAR_BEFORE, REFERENCE, NEAR_AFTER, APART_AFTER } Place;

typedef struct {
    PendingPair *pending;
    Turn turn;
    double step; /* in own seconds; infinite to run without a pause */
    Place place;
    RunState state;
} RoundRun;

typedef struct {
    RoundRun *runs; /* in the order of running */
    size_t count;
    RoundRun *reference;
} Round;

/* One that was never timed may take any time, so nobody is put beyond it. */
static double length_of(const PairRequest *request)
{
    return request->seconds[SIDE_SUBMISSION] > 0 ? request->seconds[SIDE_SUBMISSION] : INFINITY;
}

static void move_up(PendingPair **waiting, size_t from, size_t to)
{
    PendingPair *pending = waiting[from];
    memmove(waiting + to + 1, waiting + to, (from - to) * sizeof(PendingPair *));
    waiting[to] = pending;
}

/* The first runs the reference, and so is near it in any case. */
static gboolean runs_apart(PendingPair *const *pairs, size_t index)
{
    return index > 0 && pairs[index]->request.is_clear;
}

/* The places near the reference go to those that need them. */
static size_t first_unclear(PendingPair *const *waiting, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const PairRequest *request = &waiting[i]->request;
        if (request->reference == waiting[0]->request.reference && !request->is_clear)
            return i;
    }
    return 0;
}

size_t round_choose(PendingPair **waiting, size_t count, guint64 free_memory)
{
    if (!waiting[0]->request.reference)
        return 1;
    move_up(waiting, first_unclear(waiting, count), 0);
    const PairRequest first = waiting[0]->request;
    double outermost[2] = {0}; /* by the side that goes first */
    double between[2] = {0};
    guint64 bytes = 0;
    size_t near = 0;
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        const PairRequest *request = &waiting[i]->request;
        if (request->reference != first.reference)
            continue;
        if (!runs_apart(waiting, i)) {
            double slice = length_of(request) / first.turns;
            double gap = between[request->first] + fmin(outermost[request->first], slice);
            gboolean fits = near < MOST_NEAR && gap <= widest_gap_seconds &&
                            request->turns >= first.turns && request->turns <= 2 * first.turns &&
                            (first.turns == 1 || bytes + request->peak_bytes <= free_memory / 2);
            if (i > 0 && !fits)
                continue;
            between[request->first] = gap;
            outermost[request->first] = fmax(outermost[request->first], slice);
            bytes += request->peak_bytes;
            near++;
        }
        move_up(waiting, i, chosen++);
    }
    return chosen;
}

/* Parallel work is charged wall time, which a neighbour on its cores inflates. Waiting before a
 * pair, unlike dropping one afterwards, gives the submission nothing to steer. */
static gboolean wait_for_room(unsigned cores, double patience, double *waited)
{
    /* One look may catch a process that only runs for a moment. */
    for (int looks = 0; cores > 1 && host_idle_cores() < cores; looks++) {
        if (looks > 0 && *waited >= patience)
            return FALSE;
        gulong pause = looks ? LOOK_EVERY_MICROSECONDS : LOOK_EVERY_MICROSECONDS / 10;
        g_usleep(pause);
        *waited += (double)pause / G_USEC_PER_SEC;
    }
    return TRUE;
}

static cpu_set_t first_cores(const cpu_set_t *all, unsigned count)
{
    cpu_set_t some = {0};
    for (size_t cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&some) < (int)count; cpu++) {
        if (CPU_ISSET(cpu, all))
            CPU_SET(cpu, &some);
    }
    return some;
}

/* In each place, the shortest are nearest to the reference. */
static int by_place(const void *a, const void *b)
{
    const RoundRun *one = a;
    const RoundRun *other = b;
    if (one->place != other->place)
        return one->place - other->place;
    double first = length_of(&one->pending->request);
    double second = length_of(&other->pending->request);
    return one->place * ((first > second) - (first < second));
}

static gboolean is_apart(const RoundRun *run)
{
    return run->place == APART_BEFORE || run->place == APART_AFTER;
}

static void line_up(Round *round, PendingPair *const *pairs, const cpu_set_t *cpus)
{
    size_t count = round->count - 1;
    for (size_t i = 0; i < count; i++) {
        Place after = runs_apart(pairs, i) ? APART_AFTER : NEAR_AFTER;
        Place place = pairs[i]->request.first == SIDE_REFERENCE ? after : -after;
        round->runs[i] = (RoundRun){.pending = pairs[i], .place = place};
    }
    round->runs[count] = (RoundRun){.pending = pairs[0], .place = REFERENCE};
    qsort(round->runs, round->count, sizeof(RoundRun), by_place);
    int turns = pairs[0]->request.turns;
    /* Each place starts half a turn ahead of the one before, so on average none runs earlier. */
    double first_share = 0.5;
    for (RoundRun *run = round->runs; run < round->runs + round->count; run++) {
        const PairRequest *request = &run->pending->request;
        Side side = run->turn.side = run->place == REFERENCE ? SIDE_REFERENCE : SIDE_SUBMISSION;
        if (run->place == REFERENCE)
            round->reference = run;
        if (run > round->runs && !is_apart(run - 1) && side != run[-1].turn.side)
            first_share += 0.5;
        run->step = turns > 1 && !is_apart(run) ? request->seconds[side] / turns : INFINITY;
        run->turn.until = first_share * run->step;
        run->turn.cpus = first_cores(cpus, request->cores[side]);
    }
}

/* Of those that are no further from the reference than `reach`, on either side. */
static size_t count_submissions(const Round *round, RunStatus status, Place reach)
{
    size_t count = 0;
    for (const RoundRun *run = round->runs; run < round->runs + round->count; run++)
        count += run->place != REFERENCE && abs(run->place) <= reach && run->state.status == status;
    return count;
}

/* How long the reference must run before every submission has full marks. */
static double stopping_time(const Round *round)
{
    double seconds = least_stop_seconds;
    for (const RoundRun *run = round->runs; run < round->runs + round->count; run++) {
        const PairRequest *request = &run->pending->request;
        double cost = run->state.status == RUN_ENDED ? run->state.cost : length_of(request);
        if (run != round->reference && run->state.status != RUN_FAILED)
            seconds = fmax(seconds, isinf(request->enough) ? INFINITY
                                                           : stop_margin * request->enough * cost);
    }
    return seconds;
}

static void give_turn(const Round *round, RoundRun *run)
{
    gboolean is_reference = run == round->reference;
    Turn *turn = &run->turn;
    gboolean has_partner = is_reference ? count_submissions(round, RUN_OPEN, NEAR_AFTER) > 0
                                        : round->reference->state.status == RUN_OPEN;
    turn->is_last = isinf(run->step) || !has_partner;
    if (turn->is_last)
        turn->until = is_reference ? stopping_time(round) : INFINITY;
    run->state = run->pending->take_turn(run->pending, turn);
    turn->until += run->step;
}

/* Those that come last must not fall between the turns of others. */
static gboolean is_due(const Round *round, const RoundRun *run)
{
    return run->state.status == RUN_OPEN &&
           (run->place != APART_AFTER || (round->reference->state.status != RUN_OPEN &&
                                          count_submissions(round, RUN_OPEN, NEAR_AFTER) == 0));
}

static gboolean is_over(const Round *round)
{
    RunStatus reference = round->reference->state.status;
    return reference == RUN_FAILED ||
           count_submissions(round, RUN_FAILED, APART_AFTER) == round->count - 1 ||
           (reference != RUN_OPEN && count_submissions(round, RUN_OPEN, APART_AFTER) == 0);
}

/* One that resumed itself has disturbed the others, which go again. Its own pair stands, or it
 * could drop those that it did not like. */
static void set_outcomes(const Round *round, PairOutcome outcome)
{
    const RoundRun *end = round->runs + round->count;
    int unruly = 0;
    for (const RoundRun *run = round->runs; run < end; run++)
        unruly += run != round->reference && run->state.ran_out_of_turn;
    const RunState *reference = &round->reference->state;
    outcome.runs[SIDE_REFERENCE] = *reference;
    outcome.pair.costs[SIDE_REFERENCE] = reference->cost;
    outcome.pair.usage[SIDE_REFERENCE] = reference->usage;
    outcome.pair.stopped = reference->status == RUN_STOPPED;
    for (const RoundRun *run = round->runs; run < end; run++) {
        outcome.runs[SIDE_SUBMISSION] = run->state;
        outcome.pair.costs[SIDE_SUBMISSION] = run->state.cost;
        outcome.pair.usage[SIDE_SUBMISSION] = run->state.usage;
        outcome.pair.first = run->pending->request.first;
        outcome.pair.apart = is_apart(run);
        outcome.pair.turns = is_apart(run) ? 1 : round->reference->pending->request.turns;
        outcome.counts = reference->status != RUN_FAILED && run->state.status == RUN_ENDED &&
                         (!unruly || run->state.ran_out_of_turn);
        if (run != round->reference)
            run->pending->outcome = outcome;
    }
}

void round_run(PendingPair *const *pairs, size_t count)
{
    const PairRequest *first = &pairs[0]->request;
    unsigned cores = MAX(first->cores[0], first->cores[1]);
    PairOutcome outcome = {.pair.shared_by = (int)count};
    outcome.pair.crowded = !wait_for_room(cores, first->patience, &outcome.waited);
    cpu_set_t cpus = host_pick_cores(cores);
    g_autofree RoundRun *runs = g_new(RoundRun, count + 1);
    Round round = {.runs = runs, .count = count + 1, .reference = runs};
    line_up(&round, pairs, &cpus);
    if (first->fixed_cost > 0)
        round.reference->state = (RunState){.status = RUN_ENDED, .cost = first->fixed_cost};
    for (size_t i = 0; !is_over(&round); i = (i + 1) % round.count) {
        if (is_due(&round, &round.runs[i]))
            give_turn(&round, &round.runs[i]);
    }
    set_outcomes(&round, outcome);
}
