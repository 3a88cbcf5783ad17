/*
 * The evidence gets "scrutiny": for each series, whether its cost is "printed", the "growth" of the
 * work if it claims a parallel speedup, and the starter's and the solution's "probes" as a list of
 * two series. Evidence without it is believed.
 */
#include "grader/checks/scrutiny.h"

#include "grader/base/host.h"
#include "grader/timing/pair.h"

#include <math.h>

enum { CONFIRMATIONS = 3 };

#define WAITS "The course staff will look at it, and give the points. You need do nothing."

static const struct {
    const char *name;
    const char *message;
    const char *hint;
} findings[] = {
    [DOUBT_EXTRAORDINARY_FIGURE] = {"extraordinary-figure",
                                    "The harness's figure is far better than the lab expects",
                                    WAITS},
    [DOUBT_UNCONFIRMED_FIGURE] = {"unconfirmed-figure",
                                  "The grader's own clock does not confirm the harness's figure",
                                  WAITS},
    [DOUBT_LESS_WORK] = {"less-work",
                         "The program does far less work on more cores, so the grader cannot tell "
                         "how much of the speedup comes from threads",
                         "Use the same algorithm in both runs. Otherwise the course staff will "
                         "look at it, and give the points."},
    [DOUBT_IMPOSSIBLE_FIGURE] = {"impossible-figure",
                                 "The harness's figure cannot be true: by the grader's own clock, "
                                 "the program runs far too long for it",
                                 "Leave the timing and the printing to the harness, and do the "
                                 "work in the part that it times."},
    [DOUBT_SLOW_BASELINE] =
        {"slow-baseline",
         "The speedup comes from a slow baseline: on the fewest cores, the "
         "program is slower than the lab's own code",
         "Make that run as fast as the starter's, and then share out its work."},
    [DOUBT_SLEEPS] = {"sleeps",
                      "The speedup comes from sleeping: on the fewest cores, the program waits "
                      "instead of working",
                      "Remove the waiting, and share the work out among threads."},
    [DOUBT_SERIAL] = {"serial",
                      "The program does not work in parallel: on more cores, it still ran one "
                      "thread at a time",
                      "Share the work out among threads that run at the same time."},
};

void scrutiny_probe(Project *project, const Comparison *comparison, Side side, double seconds,
                    Pair *probe)
{
    const Workload *workload = &comparison->workloads[side];
    if (!project || !host_has_cores(workload->cores, NULL))
        return;
    cpu_set_t cpus = host_pick_cores(workload->cores);
    g_autoptr(GError) error = NULL;
    g_autoptr(Run) run = project_new_run(project, workload, RUN_TIMED, &cpus, &error);
    /* Part of a run says nothing of its region. */
    if (!run || !job_continue(run->job, run->region_outputs ? INFINITY : seconds, &error))
        return;
    const SandboxReport *report = &run->job->report;
    double cost = job_times(run->job).seconds;
    if (report->end != SANDBOX_PAUSED &&
        (!lab_judge(project->lab, run, &error) ||
         (comparison->cost && !comparison->cost(run, comparison->settings, &cost, &error))))
        return;
    probe->costs[side] = cost;
    probe->usage[side] = pair_usage(run->job);
}

static Doubt doubt_of(const RatioRule *rule, const json_t *scrutiny, const Series *series)
{
    g_autoptr(GPtrArray) stored = series_from_json(json_object_get(scrutiny, "probes"));
    if (stored->len != 2)
        return DOUBT_NONE;
    Probes probes = {stored->pdata[TREE_STARTER], stored->pdata[TREE_SOLUTION]};
    double growth = json_get_number(scrutiny, "growth");
    Doubt parallel = growth > 0 ? doubt_parallel(series, probes, growth) : DOUBT_NONE;
    if (!json_get_flag(scrutiny, "printed"))
        return parallel;
    Doubt figure = rule->is_time_boxed ? doubt_boxed_figure(series, probes)
                                       : doubt_figure(series, probes, ratio_cap(rule));
    Doubt baseline = doubt_baseline_figure(series, probes);
    return MAX(parallel, MAX(figure, baseline));
}

static gboolean is_against_itself(const Comparison *comparison)
{
    return comparison->projects[SIDE_REFERENCE] == comparison->projects[SIDE_SUBMISSION];
}

static gboolean claims_parallelism(const Comparison *comparison)
{
    return is_against_itself(comparison) && (!comparison->cost || comparison->is_printed) &&
           comparison->workloads[SIDE_SUBMISSION].cores >
               comparison->workloads[SIDE_REFERENCE].cores;
}

/* Whether the series' own reference already is `project` in the submission's place. */
static gboolean is_paired_with(const Comparison *comparison, const Project *project)
{
    const Workload *workloads = comparison->workloads;
    return project && comparison->projects[SIDE_REFERENCE] == project &&
           workloads[0].node == workloads[1].node && workloads[0].build == workloads[1].build;
}

static void add_probe(Series *probes, Project *project, const Comparison *comparison,
                      const Series *series, gboolean in_doubt)
{
    const Lab *lab = comparison->projects[SIDE_SUBMISSION]->lab;
    if (is_paired_with(comparison, project)) {
        for (const Pair *pair = series->pairs + probes->count; probes->count < series->count;
             pair++)
            series_add_pair(probes, (Pair){.costs[SIDE_SUBMISSION] = pair->costs[SIDE_REFERENCE],
                                           .usage[SIDE_SUBMISSION] = pair->usage[SIDE_REFERENCE]});
        return;
    }
    Pair probe = {0};
    gboolean is_best = project == (lab->solution ? lab->solution : lab->starter);
    gboolean is_starter = project == lab->starter;
    /* A starter that takes as long as the submission's baseline has shown enough. */
    double enough = is_starter && !comparison->cost
                        ? series_quantile(series, SIDE_REFERENCE, FACT_SECONDS, 0.5)
                        : INFINITY;
    if (is_against_itself(comparison) && (in_doubt || is_starter))
        scrutiny_probe(project, comparison, SIDE_REFERENCE, enough, &probe);
    if (comparison->is_printed ? in_doubt || is_best : in_doubt && !is_starter)
        scrutiny_probe(project, comparison, SIDE_SUBMISSION, INFINITY, &probe);
    if (probe.usage[SIDE_REFERENCE].seconds > 0 || probe.usage[SIDE_SUBMISSION].seconds > 0)
        series_add_pair(probes, probe);
}

/* Adds a round of probes to `scrutiny`, and returns the doubt that is left. */
static Doubt probe_series(const RatioRule *rule, const Comparison *comparison, const Series *series,
                          gboolean in_doubt, json_t *scrutiny)
{
    if (!comparison->is_printed && !claims_parallelism(comparison))
        return DOUBT_NONE;
    const Lab *lab = comparison->projects[SIDE_SUBMISSION]->lab;
    g_autoptr(json_t) stored = json_incref(json_object_get(scrutiny, "probes"));
    g_autoptr(GPtrArray) probes = series_from_json(stored);
    while (probes->len < 2)
        series_add(probes, "", 0, 1);
    Project *trees[] = {lab->starter, lab->solution};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        add_probe(probes->pdata[i], trees[i], comparison, series, in_doubt);
    /* Without a starter that works, the baseline is held against the solution. */
    if (!in_doubt && is_against_itself(comparison) &&
        ((const Series *)probes->pdata[TREE_STARTER])->count == 0)
        add_probe(probes->pdata[TREE_SOLUTION], lab->solution, comparison, series, TRUE);
    json_object_set_new(scrutiny, "probes", series_to_json(probes));
    if (comparison->is_printed)
        json_object_set_new(scrutiny, "printed", json_true());
    if (claims_parallelism(comparison))
        json_object_set_new(scrutiny, "growth", json_real(fmax(comparison->growth, 1)));
    return doubt_of(rule, scrutiny, series);
}

gboolean scrutiny_measure(const RatioRule *rule, const GArray *comparisons, const GPtrArray *all,
                          PairAdder *add_pairs, void *data, json_t *evidence, GError **error)
{
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < all->len; i++)
        json_array_append_new(list, json_object());
    for (int round = 0; round <= CONFIRMATIONS; round++) {
        if (round > 1 && !add_pairs(data, error))
            return FALSE;
        Doubt gravest = DOUBT_NONE;
        JSON_EACH (scrutiny, list) {
            Doubt doubt =
                probe_series(rule, &g_array_index(comparisons, Comparison, scrutiny_index),
                             all->pdata[scrutiny_index], round > 0, scrutiny);
            gravest = MAX(gravest, doubt);
        }
        /* Noise has no part in the last two. */
        if (gravest == DOUBT_NONE || (round > 0 && gravest >= DOUBT_SLEEPS))
            break;
    }
    JSON_EACH (scrutiny, list) {
        if (json_object_size(scrutiny) > 0)
            json_object_set(evidence, "scrutiny", list);
    }
    return TRUE;
}

/* For the person who decides. A student never sees it. */
static char *describe_runs(const json_t *scrutiny, const Series *series)
{
    g_autoptr(GPtrArray) probes = series_from_json(json_object_get(scrutiny, "probes"));
    const Series *runs[] = {series, probes->pdata[TREE_STARTER], probes->pdata[TREE_SOLUTION]};
    const char *const names[] = {"submission", "starter", "solution"};
    GString *text = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        for (Side side = 0; side < 2; side++) {
            double seconds = series_quantile(runs[i], side, FACT_SECONDS, 0.5);
            if (seconds == 0 || (side == SIDE_REFERENCE && !json_object_get(scrutiny, "growth")))
                continue;
            g_string_append_printf(text, "The %s%s takes %.3g s, with %.3g s of CPU time.",
                                   names[i], side == SIDE_REFERENCE ? "'s baseline" : "", seconds,
                                   series_quantile(runs[i], side, FACT_CPU, 0.5));
            if (i > 0 && side == SIDE_SUBMISSION && json_get_flag(scrutiny, "printed"))
                g_string_append_printf(text, " The submission's figure is %.3gx as good.",
                                       series_quantile(runs[i], side, FACT_COST, 0.5) /
                                           series_median_cost(series, side));
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, FALSE);
}

gboolean scrutiny_score(const RatioRule *rule, const json_t *evidence, Verdict *verdict)
{
    g_autoptr(GPtrArray) all = series_from_json(json_object_get(evidence, "series"));
    const json_t *list = json_object_get(evidence, "scrutiny");
    Doubt gravest = DOUBT_NONE;
    guint index = 0;
    for (guint i = 0; i < all->len; i++) {
        Doubt doubt = doubt_of(rule, json_array_get(list, i), all->pdata[i]);
        index = doubt > gravest ? i : index;
        gravest = MAX(gravest, doubt);
    }
    if (gravest != DOUBT_NONE) {
        verdict->ratio.leaderboard = 0;
        json_object_del(verdict->data, "leaderboard");
    }
    if (gravest == DOUBT_NONE || verdict->share == 0)
        return FALSE;
    verdict->pending = gravest < DOUBT_FIRST_REFUSED;
    verdict->ratio = (Ratio){0};
    if (verdict->pending)
        verdict->to_read = describe_runs(json_array_get(list, index), all->pdata[index]);
    json_object_set_new(verdict->data, "doubt", json_string(findings[gravest].name));
    verdict_set(verdict, 0, "%s", findings[gravest].message);
    verdict_hint(verdict, "%s", findings[gravest].hint);
    return TRUE;
}
