#include "grader/timing/round.h"

#include "tests/unit/unit.h"

#include <math.h>

enum { MOST = 12, TRIALS = 2000 };

static const char starter[] = "starter";

/* Runs on a clock of its own, which all share. */
typedef struct {
    PendingPair pending;
    double *now;
    double lengths[2];
    double run[2];
    double moment[2]; /* the sum of time over its run, for the run's midpoint */
    gboolean fails[2];
    gboolean is_unruly;
} FakePair;

static RunState take_turn(PendingPair *pending, const Turn *turn)
{
    FakePair *fake = (FakePair *)pending;
    Side side = turn->side;
    double seconds = fmax(fmin(turn->until, fake->lengths[side]) - fake->run[side], 0);
    fake->moment[side] += seconds * (*fake->now + seconds / 2);
    fake->run[side] += seconds;
    *fake->now += seconds;
    RunStatus status = fake->run[side] >= fake->lengths[side] - 1e-9 ? RUN_ENDED
                       : turn->is_last                               ? RUN_STOPPED
                                                                     : RUN_OPEN;
    return (RunState){.status = fake->fails[side] ? RUN_FAILED : status,
                      .cost = fake->run[side],
                      .ran_out_of_turn = side == SIDE_SUBMISSION && fake->is_unruly};
}

static FakePair fake_of(double *now, Side first, double seconds, int turns)
{
    PairRequest request = {.reference = starter,
                           .first = first,
                           .cores = {1, 1},
                           .seconds = {2, seconds},
                           .peak_bytes = 100,
                           .turns = turns,
                           .enough = 4};
    return (FakePair){
        {request, take_turn, {.counts = FALSE}}, now, {2, seconds}, {0}, {0}, {0}, FALSE};
}

static size_t run_round(FakePair *fakes, size_t count)
{
    PendingPair *pairs[MOST] = {0};
    for (size_t i = 0; i < count; i++)
        pairs[i] = &fakes[i].pending;
    size_t chosen = round_choose(pairs, count, 1000);
    assert_ptr_equal(pairs[0], fakes);
    round_run(pairs, chosen);
    return chosen;
}

static double midpoint(const FakePair *fake, Side side)
{
    return fake->moment[side] / fake->run[side];
}

TEST(each_runs_whole_on_its_own_side_and_near_the_reference)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int trial = 0; trial < TRIALS; trial++) {
        double now = 0;
        FakePair fakes[MOST];
        for (size_t i = 0; i < MOST; i++)
            fakes[i] =
                fake_of(&now, g_rand_boolean(random), exp(g_rand_double_range(random, -5, 1)), 1);
        size_t shared_by = run_round(fakes, MOST);
        for (const FakePair *fake = fakes; fake < fakes + MOST; fake++) {
            const PairOutcome *outcome = &fake->pending.outcome;
            double own = fake->run[SIDE_SUBMISSION];
            assert_true(own == (outcome->counts ? fake->lengths[SIDE_SUBMISSION] : 0));
            if (!outcome->counts)
                continue;
            shared_by--;
            const RunState *reference = &outcome->runs[SIDE_REFERENCE];
            double ahead = midpoint(fakes, SIDE_REFERENCE) - midpoint(fake, SIDE_SUBMISSION);
            assert_int_equal(ahead > 0, fake->pending.request.first == SIDE_SUBMISSION);
            assert_true(fabs(ahead) - (own + reference->cost) / 2 <= 0.3 + 1e-9);
            assert_true(reference->status == RUN_ENDED || reference->cost > 4 * own);
        }
        assert_int_equal(shared_by, 0);
    }
}

TEST(in_turns_nobody_runs_much_earlier_than_the_reference)
{
    double now = 0;
    FakePair fakes[] = {fake_of(&now, SIDE_REFERENCE, 1.6, 10),
                        fake_of(&now, SIDE_SUBMISSION, 2, 13),
                        fake_of(&now, SIDE_SUBMISSION, 0.2, 1)};
    assert_int_equal(run_round(fakes, 3), 2);
    for (size_t i = 0; i < 2; i++)
        assert_true(fabs(midpoint(&fakes[i], SIDE_SUBMISSION) - midpoint(fakes, SIDE_REFERENCE)) <
                    now / 30);
}

TEST(the_clear_all_get_a_pair_and_keep_out_of_the_way)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    for (int trial = 0; trial < TRIALS; trial++) {
        double now[2] = {0};
        FakePair mixed[MOST];
        FakePair alone[MOST];
        size_t needy = 0;
        int turns = g_rand_int_range(random, 1, 5);
        for (size_t i = 0; i < MOST; i++) {
            mixed[i] = fake_of(&now[0], g_rand_boolean(random),
                               turns * g_rand_double_range(random, 0.15, 0.3), turns);
            mixed[i].pending.request.enough = INFINITY;
            mixed[i].pending.request.is_clear = i > 0 && g_rand_boolean(random);
            if (!mixed[i].pending.request.is_clear) {
                alone[needy] = mixed[i];
                alone[needy++].now = &now[1];
            }
        }
        assert_int_equal(run_round(mixed, MOST), run_round(alone, needy) + MOST - needy);
        const FakePair *twin = alone;
        for (const FakePair *fake = mixed; fake < mixed + MOST; fake++) {
            const PairOutcome *outcome = &fake->pending.outcome;
            double ahead = midpoint(mixed, SIDE_REFERENCE) - midpoint(fake, SIDE_SUBMISSION);
            if (fake->pending.request.is_clear) {
                assert_true(outcome->counts && outcome->pair.apart && outcome->pair.turns == 1);
                assert_int_equal(ahead > 0, fake->pending.request.first == SIDE_SUBMISSION);
                continue;
            }
            assert_int_equal(outcome->counts, twin->pending.outcome.counts);
            if (outcome->counts)
                assert_true(fabs(ahead - midpoint(alone, SIDE_REFERENCE) +
                                 midpoint(twin, SIDE_SUBMISSION)) < 1e-6);
            twin++;
        }
    }
}

TEST(one_that_needs_to_be_near_runs_the_reference)
{
    double now = 0;
    FakePair fakes[] = {fake_of(&now, SIDE_SUBMISSION, 0.1, 1),
                        fake_of(&now, SIDE_REFERENCE, 1, 4)};
    fakes[0].pending.request.is_clear = TRUE;
    fakes[1].fails[SIDE_SUBMISSION] = TRUE;
    PendingPair *pairs[] = {&fakes[0].pending, &fakes[1].pending};
    assert_int_equal(round_choose(pairs, 2, 1000), 2);
    assert_ptr_equal(pairs[0], &fakes[1]);
    round_run(pairs, 2);
    assert_true(fakes[0].pending.outcome.counts && !fakes[1].pending.outcome.counts);
}

TEST(what_does_not_fit_waits_for_another_round)
{
    double now = 0;
    FakePair untimed[] = {fake_of(&now, SIDE_SUBMISSION, 0, 1),
                          fake_of(&now, SIDE_SUBMISSION, 0, 1)};
    assert_int_equal(run_round(untimed, 2), 1);
    FakePair pair[] = {fake_of(&now, SIDE_SUBMISSION, 1, 4), fake_of(&now, SIDE_REFERENCE, 1, 4)};
    PendingPair *pairs[] = {&pair[0].pending, &pair[1].pending};
    assert_int_equal(round_choose(pairs, 2, 400), 2);
    assert_int_equal(round_choose(pairs, 2, 399), 1);
    pair[1].pending.request.reference = "solution";
    assert_int_equal(round_choose(pairs, 2, 400), 1);
    pair[0].pending.request.reference = pair[1].pending.request.reference = NULL;
    assert_int_equal(round_choose(pairs, 2, 400), 1);
}

TEST(a_failure_costs_only_the_pairs_that_it_touches)
{
    for (int kind = 0; kind < 3; kind++) {
        double now = 0;
        FakePair fakes[] = {fake_of(&now, SIDE_SUBMISSION, 1, 4),
                            fake_of(&now, SIDE_REFERENCE, 1, 4)};
        fakes[0].fails[SIDE_SUBMISSION] = kind == 0;
        fakes[0].fails[SIDE_REFERENCE] = kind == 1;
        fakes[0].is_unruly = kind == 2;
        assert_int_equal(run_round(fakes, 2), 2);
        assert_int_equal(fakes[0].pending.outcome.counts, kind == 2);
        assert_int_equal(fakes[1].pending.outcome.counts, kind == 0);
    }
}

RUN_TESTS(UNIT(each_runs_whole_on_its_own_side_and_near_the_reference),
          UNIT(in_turns_nobody_runs_much_earlier_than_the_reference),
          UNIT(the_clear_all_get_a_pair_and_keep_out_of_the_way),
          UNIT(one_that_needs_to_be_near_runs_the_reference),
          UNIT(what_does_not_fit_waits_for_another_round),
          UNIT(a_failure_costs_only_the_pairs_that_it_touches))
