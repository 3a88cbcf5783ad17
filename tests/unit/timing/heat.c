#include "grader/timing/heat.h"

#include "tests/unit/unit.h"

#include <math.h>

enum { MOST = 12, TRIALS = 2000 };

static const char starter[] = "starter";

/* Runs on a clock of its own, which all share. */
typedef struct {
    Entrant entrant;
    double *now;
    double lengths[2];
    double run[2];
    double moment[2]; /* the sum of time over its run, for the run's midpoint */
    gboolean fails[2];
    gboolean is_unruly;
} Runner;

static Leg take_turn(Entrant *entrant, const Turn *turn)
{
    Runner *runner = (Runner *)entrant;
    Side side = turn->side;
    double seconds = fmax(fmin(turn->until, runner->lengths[side]) - runner->run[side], 0);
    runner->moment[side] += seconds * (*runner->now + seconds / 2);
    runner->run[side] += seconds;
    *runner->now += seconds;
    LegState state = runner->run[side] >= runner->lengths[side] - 1e-9 ? LEG_ENDED
                     : turn->is_last                                   ? LEG_STOPPED
                                                                       : LEG_OPEN;
    return (Leg){.state = runner->fails[side] ? LEG_FAILED : state,
                 .cost = runner->run[side],
                 .ran_out_of_turn = side == SIDE_SUBMISSION && runner->is_unruly};
}

static Runner runner_of(double *now, Side leader, double seconds, int turns)
{
    Entry entry = {starter, leader, {1, 1}, {2, seconds}, 100, turns, 4, 0, FALSE};
    return (Runner){{entry, take_turn, {.counts = FALSE}}, now, {2, seconds}, {0}, {0}, {0}, FALSE};
}

static size_t run_heat(Runner *runners, size_t count)
{
    Entrant *entrants[MOST] = {0};
    for (size_t i = 0; i < count; i++)
        entrants[i] = &runners[i].entrant;
    size_t chosen = heat_choose(entrants, count, 1000);
    assert_ptr_equal(entrants[0], runners);
    heat_run(entrants, chosen);
    return chosen;
}

static double midpoint(const Runner *runner, Side side)
{
    return runner->moment[side] / runner->run[side];
}

TEST(each_runs_whole_on_its_own_side_and_near_the_reference)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int trial = 0; trial < TRIALS; trial++) {
        double now = 0;
        Runner runners[MOST];
        for (size_t i = 0; i < MOST; i++)
            runners[i] =
                runner_of(&now, g_rand_boolean(random), exp(g_rand_double_range(random, -5, 1)), 1);
        size_t shared_by = run_heat(runners, MOST);
        for (const Runner *runner = runners; runner < runners + MOST; runner++) {
            const Outcome *outcome = &runner->entrant.outcome;
            double own = runner->run[SIDE_SUBMISSION];
            assert_true(own == (outcome->counts ? runner->lengths[SIDE_SUBMISSION] : 0));
            if (!outcome->counts)
                continue;
            shared_by--;
            const Leg *reference = &outcome->legs[SIDE_REFERENCE];
            double ahead = midpoint(runners, SIDE_REFERENCE) - midpoint(runner, SIDE_SUBMISSION);
            assert_int_equal(ahead > 0, runner->entrant.entry.leader == SIDE_SUBMISSION);
            assert_true(fabs(ahead) - (own + reference->cost) / 2 <= 0.3 + 1e-9);
            assert_true(reference->state == LEG_ENDED || reference->cost > 4 * own);
        }
        assert_int_equal(shared_by, 0);
    }
}

TEST(in_turns_nobody_runs_much_earlier_than_the_reference)
{
    double now = 0;
    Runner runners[] = {runner_of(&now, SIDE_REFERENCE, 1.6, 10),
                        runner_of(&now, SIDE_SUBMISSION, 2, 13),
                        runner_of(&now, SIDE_SUBMISSION, 0.2, 1)};
    assert_int_equal(run_heat(runners, 3), 2);
    for (size_t i = 0; i < 2; i++)
        assert_true(fabs(midpoint(&runners[i], SIDE_SUBMISSION) -
                         midpoint(runners, SIDE_REFERENCE)) < now / 30);
}

TEST(the_clear_all_get_a_pair_and_keep_out_of_the_way)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    for (int trial = 0; trial < TRIALS; trial++) {
        double now[2] = {0};
        Runner mixed[MOST];
        Runner alone[MOST];
        size_t needy = 0;
        int turns = g_rand_int_range(random, 1, 5);
        for (size_t i = 0; i < MOST; i++) {
            mixed[i] = runner_of(&now[0], g_rand_boolean(random),
                                 turns * g_rand_double_range(random, 0.15, 0.3), turns);
            mixed[i].entrant.entry.enough = INFINITY;
            mixed[i].entrant.entry.is_clear = i > 0 && g_rand_boolean(random);
            if (!mixed[i].entrant.entry.is_clear) {
                alone[needy] = mixed[i];
                alone[needy++].now = &now[1];
            }
        }
        assert_int_equal(run_heat(mixed, MOST), run_heat(alone, needy) + MOST - needy);
        const Runner *twin = alone;
        for (const Runner *runner = mixed; runner < mixed + MOST; runner++) {
            const Outcome *outcome = &runner->entrant.outcome;
            double ahead = midpoint(mixed, SIDE_REFERENCE) - midpoint(runner, SIDE_SUBMISSION);
            if (runner->entrant.entry.is_clear) {
                assert_true(outcome->counts && outcome->apart && outcome->turns == 1);
                assert_int_equal(ahead > 0, runner->entrant.entry.leader == SIDE_SUBMISSION);
                continue;
            }
            assert_int_equal(outcome->counts, twin->entrant.outcome.counts);
            if (outcome->counts)
                assert_true(fabs(ahead - midpoint(alone, SIDE_REFERENCE) +
                                 midpoint(twin, SIDE_SUBMISSION)) < 1e-6);
            twin++;
        }
    }
}

TEST(one_that_needs_to_be_near_sets_the_pace)
{
    double now = 0;
    Runner runners[] = {runner_of(&now, SIDE_SUBMISSION, 0.1, 1),
                        runner_of(&now, SIDE_REFERENCE, 1, 4)};
    runners[0].entrant.entry.is_clear = TRUE;
    runners[1].fails[SIDE_SUBMISSION] = TRUE;
    Entrant *entrants[] = {&runners[0].entrant, &runners[1].entrant};
    assert_int_equal(heat_choose(entrants, 2, 1000), 2);
    assert_ptr_equal(entrants[0], &runners[1]);
    heat_run(entrants, 2);
    assert_true(runners[0].entrant.outcome.counts && !runners[1].entrant.outcome.counts);
}

TEST(what_does_not_fit_waits_for_another_heat)
{
    double now = 0;
    Runner untimed[] = {runner_of(&now, SIDE_SUBMISSION, 0, 1),
                        runner_of(&now, SIDE_SUBMISSION, 0, 1)};
    assert_int_equal(run_heat(untimed, 2), 1);
    Runner pair[] = {runner_of(&now, SIDE_SUBMISSION, 1, 4), runner_of(&now, SIDE_REFERENCE, 1, 4)};
    Entrant *entrants[] = {&pair[0].entrant, &pair[1].entrant};
    assert_int_equal(heat_choose(entrants, 2, 400), 2);
    assert_int_equal(heat_choose(entrants, 2, 399), 1);
    pair[1].entrant.entry.reference = "solution";
    assert_int_equal(heat_choose(entrants, 2, 400), 1);
    pair[0].entrant.entry.reference = pair[1].entrant.entry.reference = NULL;
    assert_int_equal(heat_choose(entrants, 2, 400), 1);
}

TEST(a_failure_costs_only_the_pairs_that_it_touches)
{
    for (int kind = 0; kind < 3; kind++) {
        double now = 0;
        Runner runners[] = {runner_of(&now, SIDE_SUBMISSION, 1, 4),
                            runner_of(&now, SIDE_REFERENCE, 1, 4)};
        runners[0].fails[SIDE_SUBMISSION] = kind == 0;
        runners[0].fails[SIDE_REFERENCE] = kind == 1;
        runners[0].is_unruly = kind == 2;
        assert_int_equal(run_heat(runners, 2), 2);
        assert_int_equal(runners[0].entrant.outcome.counts, kind == 2);
        assert_int_equal(runners[1].entrant.outcome.counts, kind == 0);
    }
}

RUN_TESTS(UNIT(each_runs_whole_on_its_own_side_and_near_the_reference),
          UNIT(in_turns_nobody_runs_much_earlier_than_the_reference),
          UNIT(the_clear_all_get_a_pair_and_keep_out_of_the_way),
          UNIT(one_that_needs_to_be_near_sets_the_pace),
          UNIT(what_does_not_fit_waits_for_another_heat),
          UNIT(a_failure_costs_only_the_pairs_that_it_touches))
