#include "grader/timing/heat.h"

#include "grader/base/host.h"

#include <math.h>
#include <string.h>

enum { MOST_NEAR = 8, LOOK_EVERY_MICROSECONDS = 20000 };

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
    gboolean apart;
    Leg leg;
} Lane;

typedef struct {
    Lane *lanes; /* in the order of running */
    size_t count;
    Lane *reference;
} Heat;

/* One that was never timed may take any time, so nobody is put beyond it. */
static double length_of(const Entry *entry)
{
    return entry->seconds[SIDE_SUBMISSION] > 0 ? entry->seconds[SIDE_SUBMISSION] : INFINITY;
}

static void move_up(Entrant **waiting, size_t from, size_t to)
{
    Entrant *entrant = waiting[from];
    memmove(waiting + to + 1, waiting + to, (from - to) * sizeof(Entrant *));
    waiting[to] = entrant;
}

/* The places near the reference go to those that need them. */
static size_t pacesetter(Entrant *const *waiting, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Entry *entry = &waiting[i]->entry;
        if (entry->reference == waiting[0]->entry.reference && !entry->is_clear)
            return i;
    }
    return 0;
}

size_t heat_choose(Entrant **waiting, size_t count, guint64 free_memory)
{
    if (!waiting[0]->entry.reference)
        return 1;
    move_up(waiting, pacesetter(waiting, count), 0);
    const Entry first = waiting[0]->entry;
    double outermost[2] = {0}; /* by leader */
    double between[2] = {0};
    guint64 bytes = 0;
    size_t near = 0;
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        const Entry *entry = &waiting[i]->entry;
        if (entry->reference != first.reference)
            continue;
        if (i == 0 || !entry->is_clear) {
            double slice = length_of(entry) / first.turns;
            double gap = between[entry->leader] + fmin(outermost[entry->leader], slice);
            gboolean fits = near < MOST_NEAR && gap <= widest_gap_seconds &&
                            entry->turns >= first.turns && entry->turns <= 2 * first.turns &&
                            (first.turns == 1 || bytes + entry->peak_bytes <= free_memory / 2);
            if (i > 0 && !fits)
                continue;
            between[entry->leader] = gap;
            outermost[entry->leader] = fmax(outermost[entry->leader], slice);
            bytes += entry->peak_bytes;
            near++;
        }
        move_up(waiting, i, chosen++);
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

/* Before the reference is negative. */
static int group_of(const Lane *lane)
{
    if (lane->turn.side == SIDE_REFERENCE)
        return 0;
    return (lane->entrant->entry.leader == SIDE_SUBMISSION ? -1 : 1) * (lane->apart ? 2 : 1);
}

/* In each group, the shortest are nearest to the reference. */
static int by_place(const void *a, const void *b)
{
    if (group_of(a) != group_of(b))
        return group_of(a) - group_of(b);
    double first = length_of(&((const Lane *)a)->entrant->entry);
    double second = length_of(&((const Lane *)b)->entrant->entry);
    return group_of(a) * ((first > second) - (first < second));
}

static void line_up(Heat *heat, Entrant *const *entrants, const cpu_set_t *cpus)
{
    size_t count = heat->count - 1;
    for (size_t i = 0; i < count; i++)
        heat->lanes[i] = (Lane){.entrant = entrants[i],
                                .turn.side = SIDE_SUBMISSION,
                                .apart = i > 0 && entrants[i]->entry.is_clear};
    heat->lanes[count] = (Lane){.entrant = entrants[0], .turn.side = SIDE_REFERENCE};
    qsort(heat->lanes, heat->count, sizeof(Lane), by_place);
    heat->reference = heat->lanes;
    while (heat->reference->turn.side != SIDE_REFERENCE)
        heat->reference++;

    int turns = entrants[0]->entry.turns;
    /* Each group starts half a turn ahead of the one before, so on average none runs earlier. */
    double first_share = 0.5;
    for (Lane *lane = heat->lanes; lane < heat->lanes + heat->count; lane++) {
        const Entry *entry = &lane->entrant->entry;
        Side side = lane->turn.side;
        if (lane > heat->lanes && !lane[-1].apart && side != lane[-1].turn.side)
            first_share += 0.5;
        lane->step = turns > 1 && !lane->apart ? entry->seconds[side] / turns : INFINITY;
        lane->turn.until = first_share * lane->step;
        lane->turn.cpus = first_cores(cpus, entry->cores[side]);
    }
}

static size_t count_submissions(const Heat *heat, LegState state)
{
    size_t count = 0;
    for (const Lane *lane = heat->lanes; lane < heat->lanes + heat->count; lane++)
        count += lane != heat->reference && lane->leg.state == state;
    return count;
}

static gboolean one_near_is_open(const Heat *heat)
{
    for (const Lane *lane = heat->lanes; lane < heat->lanes + heat->count; lane++) {
        if (abs(group_of(lane)) == 1 && lane->leg.state == LEG_OPEN)
            return TRUE;
    }
    return FALSE;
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
    turn->is_last = isinf(lane->step) || (is_reference ? !one_near_is_open(heat)
                                                       : heat->reference->leg.state != LEG_OPEN);
    if (turn->is_last)
        turn->until = is_reference ? stopping_time(heat) : INFINITY;
    lane->leg = lane->entrant->take_turn(lane->entrant, turn);
    turn->until += lane->step;
}

/* Those that come last must not fall between the turns of others. */
static gboolean is_due(const Heat *heat, const Lane *lane)
{
    return lane->leg.state == LEG_OPEN &&
           (group_of(lane) < 2 ||
            (heat->reference->leg.state != LEG_OPEN && !one_near_is_open(heat)));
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
        outcome.apart = lane->apart;
        outcome.turns = lane->apart ? 1 : heat->reference->entrant->entry.turns;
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
    Outcome outcome = {.shared_by = (int)count};
    wait_for_room(cores, first->patience, &outcome);
    cpu_set_t cpus = host_pick_cores(cores);
    g_autofree Lane *lanes = g_new(Lane, count + 1);
    Heat heat = {.lanes = lanes, .count = count + 1};
    line_up(&heat, entrants, &cpus);
    for (size_t i = 0; !is_over(&heat); i = (i + 1) % heat.count) {
        if (is_due(&heat, &heat.lanes[i]))
            give_turn(&heat, &heat.lanes[i]);
    }
    announce(&heat, outcome);
}
