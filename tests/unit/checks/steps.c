/* Simulated measurements that go on until they are settled, or their budget ends. */
#include "grader/checks/ratio.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { TRIALS = 300, LEAST_PAIRS = 7, PAIRS_IN_BUDGET = 30 };

static CurvePoint points[] = {{2, 0.25}, {4, 0.5}, {4.5, 0.75}, {8, 1}};

/* The share of trials that earn the step at 4.5. `noise` is each pair's standard deviation. */
static double share_reaching(double truth, double noise)
{
    RatioRule rule = {.curve = {points, G_N_ELEMENTS(points), CURVE_STEPS}, .precision = 0.02};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int reached = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GPtrArray) all = series_new_list();
        Series *series = series_add(all, "", 1, 1);
        while (series->count < LEAST_PAIRS ||
               (series->count < PAIRS_IN_BUDGET && !ratio_is_settled(all, &rule))) {
            double normal =
                sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
            series_add_pair(series, (Pair){.costs = {truth * exp(noise * normal), 1}});
        }
        reached += ratio_share(&rule, series_estimate(all, INFINITY)) >= 0.75;
    }
    print_message("true %g, noise %g: %d of %d\n", truth, noise, reached, TRIALS);
    return (double)reached / TRIALS;
}

TEST(the_edge_of_a_step_goes_the_students_way)
{
    assert_true(share_reaching(4.5, 0) == 1);
    assert_true(share_reaching(4.5, 0.01) > 0.98);
    assert_true(share_reaching(4.5, 0.05) > 0.97);
}

TEST(noise_does_not_lift_a_step)
{
    assert_true(share_reaching(4.49, 0) == 0);
    assert_true(share_reaching(4.2, 0.05) < 0.01);
    assert_true(share_reaching(4, 0.1) == 0);
    assert_true(share_reaching(3, 0.5) < 0.01);
}

TEST(each_shape_gives_its_share)
{
    Curve curve = {points, G_N_ELEMENTS(points), CURVE_STEPS};
    assert_true(curve_share(&curve, 1.99) == 0 && curve_share(&curve, 3.99) == 0.25);
    assert_true(curve_share(&curve, 0.3 / (0.1 + 0.05)) == 0.25);
    curve.shape = CURVE_RATIO;
    assert_true(fabs(curve_share(&curve, 3) - 0.375) < 1e-12);
    curve.shape = CURVE_COST;
    assert_true(fabs(curve_share(&curve, 1 / 0.375) - 0.375) < 1e-12);
}

RUN_TESTS(UNIT(the_edge_of_a_step_goes_the_students_way), UNIT(noise_does_not_lift_a_step),
          UNIT(each_shape_gives_its_share))
