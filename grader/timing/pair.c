/*
 * Noise comes in bursts of seconds. Two short runs, one after the other, meet the same burst. Two
 * long ones do not, so on a noisy host they take turns: each is paused while the other runs, in
 * slices that bring both to their ends together. A turn starts with cold caches, which costs a
 * program up to a few milliseconds, so turns are long, and are not taken on a steady host.
 */
#include "grader/timing/pair.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/timing/referee.h"
#include "grader/timing/statistics.h"

#include <math.h>

static const double steady_spread = 1.04;
static const double most_blocked_share = 0.02;

static const char *const side_keys[] = {
    [SIDE_REFERENCE] = "reference", [SIDE_SUBMISSION] = "submission"};

typedef struct {
    Entrant entrant;
    Contest *contest;
    void *runs[2]; /* by side, as are the next */
    Job *jobs[2];
    Leg legs[2];
    GError *failure;
} Pair;

static void pair_clear(Pair *pair)
{
    g_clear_pointer(&pair->runs[SIDE_REFERENCE], pair->contest->release);
    g_clear_pointer(&pair->runs[SIDE_SUBMISSION], pair->contest->release);
    g_clear_error(&pair->failure);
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

static Entry entry_for(const Contest *contest, const json_t *pairs, const Timetable *timetable)
{
    Entry entry = {
        .reference = contest->reference,
        .leader = choose_leader(contest, pairs),
        .cores = {contest->cores[0], contest->cores[1]},
        .seconds = {pair_median_cost(pairs, SIDE_REFERENCE),
                    pair_median_cost(pairs, SIDE_SUBMISSION)},
        .peak_bytes = contest->peak_bytes,
        .turns = 1,
        .enough = contest->enough,
        .patience = contest->tries_cores && json_array_size(pairs) == 0 ? 0 : timetable->patience,
        /* The cores are only known to be idle as a heat starts. */
        .is_clear = timetable->is_clear && MAX(contest->cores[0], contest->cores[1]) == 1,
    };
    double turns = fmin(entry.seconds[0], entry.seconds[1]) / HEAT_TURN_SECONDS;
    /* Turns keep both programs in memory at once. Its size is known after one pair. */
    if (contest->may_take_turns && turns >= 2 && !host_is_steady(pairs) && entry.peak_bytes > 0 &&
        entry.peak_bytes <= host_free_memory() / 2)
        entry.turns = (int)turns;
    return entry;
}

static LegState advance(Pair *pair, const Turn *turn, GError **error)
{
    Contest *contest = pair->contest;
    Side side = turn->side;
    if (!pair->runs[side])
        pair->runs[side] = contest->start(contest, side, &turn->cpus, &pair->jobs[side], error);
    if (!pair->runs[side] || !job_continue(pair->jobs[side], turn->until, error))
        return LEG_FAILED;
    const SandboxReport *report = &pair->jobs[side]->report;
    Leg *leg = &pair->legs[side];
    leg->cost = report->own_seconds;
    leg->peak_bytes = report->peak_bytes;
    leg->waits = report->blocked_seconds > most_blocked_share * report->own_seconds;
    leg->ran_out_of_turn = report->ran_while_paused;
    if (report->end == SANDBOX_PAUSED)
        return turn->is_last ? LEG_STOPPED : LEG_OPEN;
    return contest->judge(contest, side, pair->runs[side], &leg->cost, error) ? LEG_ENDED
                                                                              : LEG_FAILED;
}

/* After its submission has failed, a pair may still have to run the reference for others. */
static Leg take_turn(Entrant *entrant, const Turn *turn)
{
    Pair *pair = (Pair *)entrant;
    Leg *leg = &pair->legs[turn->side];
    g_autoptr(GTimer) timer = g_timer_new();
    leg->state = advance(pair, turn, pair->failure ? NULL : &pair->failure);
    if (leg->state != LEG_OPEN)
        g_clear_pointer(&pair->runs[turn->side], pair->contest->release);
    leg->wall_seconds += g_timer_elapsed(timer, NULL);
    return *leg;
}

static gboolean enter_heat(Contest *contest, Entrant *entrant, const int *referee, GError **error)
{
    g_auto(Pair) pair = {.entrant = {.entry = entrant->entry, .take_turn = take_turn},
                         .contest = contest};
    if (!referee)
        heat_run((Entrant *[]){&pair.entrant}, 1);
    else if (!referee_enter(*referee, &pair.entrant, error))
        return FALSE;
    entrant->outcome = pair.entrant.outcome;
    return !pair.failure || fault_repeat(error, pair.failure);
}

static json_t *describe(const Entrant *entrant)
{
    const Outcome *outcome = &entrant->outcome;
    const Leg *reference = &outcome->legs[SIDE_REFERENCE];
    return json_pack("{sf sf ss so* so* so* so* so*}", "reference", reference->cost, "submission",
                     outcome->legs[SIDE_SUBMISSION].cost, "first", side_keys[entrant->entry.leader],
                     "stopped", reference->state == LEG_STOPPED ? json_true() : NULL, "crowded",
                     outcome->crowded ? json_true() : NULL, "turns",
                     outcome->turns > 1 ? json_integer(outcome->turns) : NULL, "shared_by",
                     outcome->shared_by > 1 ? json_integer(outcome->shared_by) : NULL, "apart",
                     outcome->apart ? json_true() : NULL);
}

gboolean pair_measure(Contest *contest, json_t *pairs, Timetable *timetable, GError **error)
{
    if (!host_has_cores(MAX(contest->cores[0], contest->cores[1]), error))
        return FALSE;
    Entrant entrant = {.entry = entry_for(contest, pairs, timetable)};
    while (!entrant.outcome.counts) {
        if (!enter_heat(contest, &entrant, timetable->referee, error))
            return FALSE;
    }
    timetable->patience -= entrant.outcome.waited;
    timetable->spent += entrant.outcome.waited;
    contest->peak_bytes = 0;
    for (const Leg *leg = entrant.outcome.legs; leg < entrant.outcome.legs + 2; leg++) {
        timetable->spent += leg->wall_seconds;
        contest->peak_bytes += leg->peak_bytes;
        contest->may_take_turns &= !leg->waits && !leg->ran_out_of_turn;
    }
    json_array_append_new(pairs, describe(&entrant));
    return TRUE;
}
