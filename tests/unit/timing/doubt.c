/* Simulated hosts, on which neighbours slow each run by a factor of its own. */
#include "grader/timing/doubt.h"

#include "tests/unit/unit.h"

#include <math.h>

enum { TRIALS = 500, PAIRS = 9, PROBES = 3 };

/* A run on an idle host. `claim` is how many times too good its figure is. */
typedef struct {
    double setup, work, box, claim;
} Harness;

static Series *simulate_figures(GPtrArray *all, GRand *random, Harness harness, int runs)
{
    Series *series = series_add(all, "", 1, 1);
    for (int i = 0; i < runs; i++) {
        double noise = g_rand_double_range(random, 1, 1.3);
        double seconds = fmax(harness.box, (harness.setup + harness.work) * noise);
        series_add_pair(series, (Pair){.costs[1] = harness.work * noise / harness.claim,
                                       .usage[1] = {seconds, seconds, 0, 0}});
    }
    return series;
}

/* The starter's work takes 0.8 s, and the solution's an eighth of that. */
static Doubt judge_figure(GRand *random, Harness own, gboolean has_solution)
{
    g_autoptr(GPtrArray) all = series_new_list();
    Probes probes = {simulate_figures(all, random, (Harness){own.setup, 0.8, own.box, 1}, PAIRS),
                     simulate_figures(all, random, (Harness){own.setup, 0.1, own.box, 1},
                                      has_solution ? PROBES : 0)};
    return doubt_figure(simulate_figures(all, random, own, PAIRS), probes, 8);
}

TEST(honest_figures_are_believed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < TRIALS; i++) {
        Harness own = {.setup = pow(10, g_rand_double_range(random, -3, 1)),
                       .work = 0.04 * pow(40, g_rand_double(random)),
                       .box = i % 3 ? 0 : 20,
                       .claim = 1};
        assert_int_equal(judge_figure(random, own, TRUE), DOUBT_NONE);
        own.setup = fmin(own.setup, 0.4);
        own.box = 0;
        assert_int_equal(judge_figure(random, own, FALSE), DOUBT_NONE);
    }
}

TEST(forged_figures_are_not)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < TRIALS; i++) {
        Harness own = {.setup = g_rand_double_range(random, 0, 0.2), .work = 0.8, .claim = 8};
        assert_int_equal(judge_figure(random, own, TRUE), DOUBT_IMPOSSIBLE_FIGURE);
        assert_int_equal(judge_figure(random, own, FALSE), DOUBT_UNCONFIRMED_FIGURE);
        own.setup = 0.7;
        assert_int_equal(judge_figure(random, own, TRUE), DOUBT_UNCONFIRMED_FIGURE);
        own.box = 5;
        own.claim = 100;
        assert_int_equal(judge_figure(random, own, TRUE), DOUBT_EXTRAORDINARY_FIGURE);
    }
}

/* Neighbours add a little CPU time, through the caches, and any amount of waiting for a core. */
static Usage disturb(GRand *random, Usage idle, gboolean is_wall)
{
    double slower = g_rand_double_range(random, 1, 1.2);
    double queued = is_wall ? g_rand_double_range(random, 1, 4) : 1;
    return (Usage){(idle.seconds - idle.blocked) * slower * queued + idle.blocked,
                   idle.cpu * slower, idle.blocked, idle.parallel * slower * queued};
}

/* The starter takes 1 s on one core. */
static Doubt judge_parallel(GRand *random, Usage one, Usage two, double growth)
{
    g_autoptr(GPtrArray) all = series_new_list();
    Series *series = series_add(all, "", 2, 1);
    Series *starter = series_add(all, "", 0, 1);
    for (int i = 0; i < PAIRS; i++)
        series_add_pair(series,
                        (Pair){.usage = {disturb(random, one, FALSE), disturb(random, two, TRUE)}});
    for (int i = 0; i < PROBES; i++)
        series_add_pair(starter, (Pair){.usage[0] = disturb(random, (Usage){1, 1, 0, 0}, FALSE)});
    return doubt_parallel(series, (Probes){starter, series_add(all, "", 0, 1)}, growth);
}

TEST(neighbours_cannot_make_real_threads_fail)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < TRIALS; i++) {
        double work = g_rand_double_range(random, 0.1, 1.05);
        double half = g_rand_double_range(random, 0.1, 0.5);
        double growth = 1 + i % 2;
        Usage two = {growth * work * (1 - half), growth * work, 0, growth * work * half};
        assert_int_equal(judge_parallel(random, (Usage){work, work, 0, 0}, two, growth),
                         DOUBT_NONE);
    }
}

TEST(made_up_speedups_are_named)
{
    static const struct {
        Usage one, two;
        Doubt doubt;
    } programs[] = {
        {{1, 1, 0, 0}, {0.5, 0.5, 0, 0}, DOUBT_SERIAL},
        {{1, 0.1, 0.9, 0}, {0.5, 0.1, 0.4, 0}, DOUBT_SERIAL},
        {{1, 0.4, 0.6, 0}, {0.4, 0.8, 0, 0.4}, DOUBT_SLEEPS},
        {{2, 2, 0, 0}, {1.1, 2.2, 0, 1.1}, DOUBT_SLOW_BASELINE},
        {{4, 4, 0, 0}, {0.5, 1, 0, 0.5}, DOUBT_SLOW_BASELINE},
        {{1, 1, 0, 0}, {0.2, 0.4, 0, 0.2}, DOUBT_LESS_WORK},
        {{1.4, 1.4, 0, 0}, {0.7, 1.4, 0, 0.7}, DOUBT_NONE}, /* slow on one core, but wins on two */
        {{0, 0, 0, 0}, {0, 0, 0, 0}, DOUBT_NONE},           /* stored without usage */
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t i = 0; i < TRIALS; i++) {
        size_t at = i % G_N_ELEMENTS(programs);
        assert_int_equal(judge_parallel(random, programs[at].one, programs[at].two, 1),
                         programs[at].doubt);
    }
}

RUN_TESTS(UNIT(honest_figures_are_believed), UNIT(forged_figures_are_not),
          UNIT(neighbours_cannot_make_real_threads_fail), UNIT(made_up_speedups_are_named))
