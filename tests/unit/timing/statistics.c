#include "grader/timing/statistics.h"

#include "tests/unit/unit.h"

#include <math.h>

enum { TRIALS = 2000, MOST_PAIRS = 60 };

static const double truth = 2;

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

typedef struct {
    double jitter;
    double outlier_chance; /* that one run takes up to three times as long */
    double drift;          /* of the host's speed from one run to the next */
    double stop_at;        /* the ratio at which the reference is stopped */
} Host;

static Sample draw_pair(GRand *random, const Host *host, double *slowness)
{
    double costs[] = {truth, 1};
    for (int turn = 0, side = g_rand_boolean(random); turn < 2; turn++, side = !side) {
        *slowness *= exp(host->drift + fabs(host->drift) * normal(random));
        costs[side] *= *slowness * exp(host->jitter * normal(random));
        costs[side] *=
            g_rand_double(random) < host->outlier_chance ? g_rand_double_range(random, 1, 3) : 1;
    }
    return (Sample){fmin(costs[0] / costs[1], host->stop_at), costs[0] / costs[1] > host->stop_at};
}

/* The worst stopping rule there is: look after every pair, and stop as soon as the interval is
 * wrong. */
static gboolean ever_misses(GRand *random, const Host *host)
{
    Sample samples[MOST_PAIRS];
    double slowness = 1;
    for (size_t count = 1; count <= MOST_PAIRS; count++) {
        samples[count - 1] = draw_pair(random, host, &slowness);
        Estimate estimate = statistics_estimate(samples, count, 0.05);
        assert_true(estimate.low <= estimate.value * (1 + 1e-12) &&
                    estimate.value <= estimate.high * (1 + 1e-12));
        if (estimate.low > truth || estimate.high < truth)
            return TRUE;
    }
    return FALSE;
}

TEST(the_interval_covers_the_truth_under_early_stopping)
{
    static const Host hosts[] = {
        {0.05, 0, 0, INFINITY},      {0.01, 0.3, 0, INFINITY}, {0.01, 0, 0.03, INFINITY},
        {0.1, 0.2, -0.02, INFINITY}, {0.1, 0.2, 0.02, 2.05},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        int misses = 0;
        for (int trial = 0; trial < TRIALS; trial++)
            misses += ever_misses(random, &hosts[i]);
        print_message("host %zu: coverage %.1f%%\n", i, 100 - 100.0 * misses / TRIALS);
        assert_in_range(misses, 1, TRIALS / 20);
    }
}

TEST(ranks_match_the_published_sequence)
{
    static const size_t ranks[][2] = {{6, 0},  {7, 1},  {10, 1},  {15, 2},
                                      {20, 4}, {30, 7}, {50, 14}, {100, 34}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
        assert_int_equal(statistics_rank(ranks[i][0], 0.05), ranks[i][1]);
    assert_int_equal(statistics_least_samples(0.05), 7);
    assert_int_equal(statistics_least_samples(0.025), 8);
}

TEST(stopped_references_give_a_lower_bound)
{
    const Sample samples[] = {{5, TRUE}, {5, TRUE}, {4.5, FALSE}, {5, TRUE},
                              {5, TRUE}, {5, TRUE}, {5, TRUE}};
    Estimate estimate = statistics_estimate(samples, G_N_ELEMENTS(samples), 0.05);
    assert_true(estimate.at_least && estimate.value == 5 && estimate.low == 4.5 &&
                isinf(estimate.high));
}

TEST(the_value_is_the_mean_of_the_middle_half)
{
    const Sample samples[] = {{2, FALSE}, {90, FALSE}, {4, FALSE}, {0.01, FALSE}};
    assert_true(fabs(statistics_estimate(samples, 4, 0.05).value - sqrt(8)) < 1e-12);
    assert_true(fabs(statistics_estimate(samples, 1, 0.05).value - 2) < 1e-12);
    const Sample at_the_top[] = {{7, FALSE}, {7, FALSE}, {7, FALSE}, {7, FALSE},
                                 {7, FALSE}, {7, FALSE}, {7, FALSE}};
    assert_true(statistics_estimate(at_the_top, 7, 0.05).value == 7);
}

TEST(one_huge_speedup_does_not_carry_the_others)
{
    Estimate parts[] = {{1000, 900, INFINITY, 8, TRUE}, {1, 1, 1, 8, FALSE}, {9, 8, 9, 8, FALSE}};
    Estimate mean = statistics_combine(parts, 2, 4);
    assert_true(fabs(mean.value - 2) < 1e-12 && !mean.at_least);
    parts[1] = parts[2];
    assert_true(statistics_combine(parts, 3, 3.3).value == 3.3);
}

RUN_TESTS(UNIT(the_value_is_the_mean_of_the_middle_half),
          UNIT(the_interval_covers_the_truth_under_early_stopping),
          UNIT(ranks_match_the_published_sequence), UNIT(stopped_references_give_a_lower_bound),
          UNIT(one_huge_speedup_does_not_carry_the_others))
