#include "grader/timing/heat.h"

#include "grader/base/host.h"

#include <math.h>
#include <string.h>

enum { MOST_ENTRANTS = 8, LOOK_EVERY_MICROSECONDS = 20000 };

/* The margin keeps a bound above `enough` when the submission's time varies. A reference that is
 * quick anyway is waited for, since an exact figure tells a student more. */
static const double stop_margin = 1.25;
static const double least_stop_seconds = 0.1;

/* Of other submissions, between one and the reference. Noise hardly changes in that time. */
static const double widest_gap_seconds = 2 * HEAT_TURN_SECONDS;

typedef struct {
    Entrant *entrant;
    Turn turn;
    double step; /* in own seconds; infinite to run without a pause */
    Leg leg;
} Lane;

typedef struct {
    Lane lanes[MOST_ENTRANTS + 1]; /* in the order of running */
    size_t count;
    Lane *reference;
} Heat;

/* One that was never timed may take any time, so nobody is put beyond it. */
static double length_of(const Entry *entry)
{
    return entry->seconds[SIDE_SUBMISSION] > 0 ? entry->seconds[SIDE_SUBMISSION] : INFINITY;
}

size_t heat_choose(Entrant **waiting, size_t count, guint64 free_memory)
{
    const Entry first = waiting[0]->entry;
    double outermost[2] = {0}; /* by leader */
    double between[2] = {0};
    guint64 bytes = 0;
    size_t chosen = 0;
    for (size_t i = 0; i < count && chosen < (first.reference ? MOST_ENTRANTS : 1); i++) {
        Entrant *entrant = waiting[i];
        const Entry *entry = &entrant->entry;
        double slice = length_of(entry) / first.turns;
        double gap = between[entry->leader] + fmin(outermost[entry->leader], slice);
        gboolean fits = entry->reference == first.reference && gap <= widest_gap_seconds &&
                        entry->turns >= first.turns && entry->turns <= 2 * first.turns &&
                        (first.turns == 1 || bytes + entry->peak_bytes <= free_memory / 2);
        if (i > 0 && !fits)
            continue;
        between[entry->leader] = gap;
        outermost[entry->leader] = fmax(outermost[entry->leader], slice);
        bytes += entry->peak_bytes;
        memmove(waiting + chosen + 1, waiting + chosen, (i - chosen) * sizeof(Entrant *));
        waiting[chosen++] = entrant;
    }
    return chosen;
}

/* Parallel work is charged wall time, which a neighbour on its cores inflates. Waiting before a
 * pair, unlike dropping one afterwards, gives the submission nothing to steer. */
static void wait_for_room(unsigned cores, double patience, Outcome *outcome)
{
    /* One look may catch a process that only runs for a moment. */
    for (int looks = 0; cores > 1 && !outcome->crowded && host_idle_cores() < cores; looks++) {
        gulong pause = looks ? LOOK_EVERY_MICROSECONDS : LOOK_EVERY_MICROSECONDS / 10;
        outcome->crowded = looks > 0 && outcome->waited >= patience;
        if (!outcome->crowded) {
            g_usleep(pause);
            outcome->waited += (double)pause / G_USEC_PER_SEC;
        }
    }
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

/* Before the reference is negative, and the shortest are nearest to it. */
static double place_of(const Lane *lane)
{
    const Entry *entry = &lane->entrant->entry;
    if (lane->turn.side == SIDE_REFERENCE)
        return 0;
    return entry->leader == SIDE_SUBMISSION ? -length_of(entry) : length_of(entry);
}

static int by_place(const void *a, const void *b)
{
    return (place_of(a) > place_of(b)) - (place_of(a) < place_of(b));
}

static void line_up(Heat *heat, Entrant *const *entrants, size_t count, const cpu_set_t *cpus)
{
    heat->count = count + 1;
    for (size_t i = 0; i < count; i++)
        heat->lanes[i] = (Lane){.entrant = entrants[i], .turn.side = SIDE_SUBMISSION};
    heat->lanes[count] = (Lane){.entrant = entrants[0], .turn.side = SIDE_REFERENCE};
    qsort(heat->lanes, heat->count, sizeof(Lane), by_place);

    int turns = entrants[0]->entry.turns;
    /* Each group starts half a turn ahead of the one before, so on average none runs earlier. */
    double first_share = 0.5;
    for (Lane *lane = heat->lanes; lane < heat->lanes + heat->count; lane++) {
        const Entry *entry = &lane->entrant->entry;
        Side side = lane->turn.side;
        first_share += lane > heat->lanes && side != lane[-1].turn.side ? 0.5 : 0;
        lane->step = turns > 1 ? entry->seconds[side] / turns : INFINITY;
        lane->turn.until = first_share * lane->step;
        lane->turn.cpus = first_cores(cpus, entry->cores[side]);
        if (side == SIDE_REFERENCE)
            heat->reference = lane;
    }
}

static size_t count_submissions(const Heat *heat, LegState state)
{
    size_t count = 0;
    for (const Lane *lane = heat->lanes; lane < heat->lanes + heat->count; lane++)
        count += lane != heat->reference && lane->leg.state == state;
    return count;
}

/* How long the reference must run before every submission has full marks. */
static double stopping_time(const Heat *heat)
{
    double seconds = least_stop_seconds;
    for (const Lane *lane = heat->lanes; lane < heat->lanes + heat->count; lane++) {
        const Entry *entry = &lane->entrant->entry;
        double cost = lane->leg.state == LEG_ENDED ? lane->leg.cost : length_of(entry);
        if (lane != heat->reference && lane->leg.state != LEG_FAILED)
            seconds =
                fmax(seconds, isinf(entry->enough) ? INFINITY : stop_margin * entry->enough * cost);
    }
    return seconds;
}

static void give_turn(const Heat *heat, Lane *lane)
{
    gboolean is_reference = lane == heat->reference;
    Turn *turn = &lane->turn;
    turn->is_last = isinf(lane->step) || (is_reference ? count_submissions(heat, LEG_OPEN) == 0
                                                       : heat->reference->leg.state != LEG_OPEN);
    if (turn->is_last)
        turn->until = is_reference ? stopping_time(heat) : INFINITY;
    lane->leg = lane->entrant->take_turn(lane->entrant, turn);
    turn->until += lane->step;
}

static gboolean is_over(const Heat *heat)
{
    LegState reference = heat->reference->leg.state;
    return reference == LEG_FAILED || count_submissions(heat, LEG_FAILED) == heat->count - 1 ||
           (reference != LEG_OPEN && count_submissions(heat, LEG_OPEN) == 0);
}

/* One that resumed itself has disturbed the others, which go again. Its own pair stands, or it
 * could drop those that it did not like. */
static void announce(const Heat *heat, Outcome outcome)
{
    const Lane *end = heat->lanes + heat->count;
    int unruly = 0;
    for (const Lane *lane = heat->lanes; lane < end; lane++)
        unruly += lane != heat->reference && lane->leg.ran_out_of_turn;
    outcome.legs[SIDE_REFERENCE] = heat->reference->leg;
    for (const Lane *lane = heat->lanes; lane < end; lane++) {
        outcome.legs[SIDE_SUBMISSION] = lane->leg;
        outcome.counts = heat->reference->leg.state != LEG_FAILED && lane->leg.state == LEG_ENDED &&
                         (!unruly || lane->leg.ran_out_of_turn);
        if (lane != heat->reference)
            lane->entrant->outcome = outcome;
    }
}

void heat_run(Entrant *const *entrants, size_t count)
{
    const Entry *first = &entrants[0]->entry;
    unsigned cores = MAX(first->cores[0], first->cores[1]);
    Outcome outcome = {.turns = first->turns, .shared_by = (int)count};
    wait_for_room(cores, first->patience, &outcome);
    cpu_set_t cpus = host_pick_cores(cores);
    Heat heat;
    line_up(&heat, entrants, count, &cpus);
    for (size_t i = 0; !is_over(&heat); i = (i + 1) % heat.count) {
        if (heat.lanes[i].leg.state == LEG_OPEN)
            give_turn(&heat, &heat.lanes[i]);
    }
    announce(&heat, outcome);
}
