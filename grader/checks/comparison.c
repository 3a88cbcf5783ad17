/* The measuring half of ratio.h. */
#include "grader/base/fault.h"
#include "grader/checks/scrutiny.h"
#include "grader/timing/pair.h"

#include <math.h>

static const char *const tree_names[] = {"starter", "solution", "submission", NULL};

static gboolean read_tree(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (!read_choice(node, tree_names, target, error))
        return FALSE;
    return *(TreeName *)target != TREE_SOLUTION || rubric->solution ||
           node_fault(node, error, "the rubric names no `solution` folder");
}

gboolean read_against(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(Reference, tree, read_tree, OPTIONAL),
        FIELD(Reference, build, read_build_name, OPTIONAL),
        FIELD(Reference, workload, read_workload_name, OPTIONAL),
        {0},
    };
    Reference *reference = target;
    if (node->type == NODE_SCALAR && *node->text && strchr("+-." G_CSET_DIGITS, *node->text)) {
        *reference = (Reference){.tree = TREE_NONE, .target = node};
        return TRUE;
    }
    if (!(node->type == NODE_MAP ? schema_read_fields(rubric, node, fields, reference, error)
                                 : read_tree(rubric, node, &reference->tree, error)))
        return FALSE;
    return reference->tree != TREE_SUBMISSION || reference->build || reference->workload ||
           node_fault(node, error,
                      "the submission would race itself; give another `build` or `workload`");
}

gboolean reference_read_target(Rubric *rubric, Reference *reference, FieldReader *read,
                               gboolean is_time, GError **error)
{
    const Node *node = reference->target;
    if (!node)
        return TRUE;
    if (!read(rubric, node, &reference->figure, error))
        return FALSE;
    if (reference->figure <= 0)
        return node_fault(node, error, "expected a target above zero");
    rubric->being_read->needs_target |= is_time;
    if (!is_time || rubric->target.cpu || rubric->target.ssh)
        return TRUE;
    node_fault(node, error, "a fixed time means something on one machine only");
    return fault_hint(error, "Name that machine under `target`, with `cpu` or `ssh`. Or compare "
                             "with the `starter` or the `solution`.");
}

char *reference_describe(const Reference *reference)
{
    if (reference->target)
        return g_strconcat("the target of ", reference->target->text, NULL);
    GString *text = g_string_new(reference->tree == TREE_SUBMISSION ? "your program" : "the ");
    if (reference->tree != TREE_SUBMISSION)
        g_string_append(text, tree_names[reference->tree]);
    if (reference->build)
        g_string_append_printf(text, "'s %s build", reference->build->name);
    if (reference->workload)
        g_string_append_printf(text, " on workload %s", reference->workload->name);
    return g_string_free(text, FALSE);
}

static gboolean is_reference(const Comparison *comparison, Side side)
{
    return comparison->projects[side] &&
           comparison->projects[side] != comparison->projects[SIDE_SUBMISSION];
}

static void *start_side(PairSpec *spec, Side side, const cpu_set_t *cpus, Job **job, GError **error)
{
    const Comparison *comparison = spec->data;
    Run *run = project_new_run(comparison->projects[side], &comparison->workloads[side], RUN_TIMED,
                               cpus, error);
    *job = run ? run->job : NULL;
    return run;
}

/* A reference may be slow and wrong. The submission's output always counts. */
static gboolean judge_side(PairSpec *spec, Side side, void *run, double *cost, GError **error)
{
    const Comparison *comparison = spec->data;
    Project *project = comparison->projects[side];
    gboolean sound = is_reference(comparison, side) ? run_check_end(run, error)
                                                    : lab_judge(project->lab, run, error);
    return (sound &&
            (!comparison->cost || comparison->cost(run, comparison->settings, cost, error))) ||
           project_blame(project, error);
}

static PairSpec spec_of(const RatioRule *rule, Comparison *comparison)
{
    Workload *workloads = comparison->workloads;
    if (is_reference(comparison, SIDE_REFERENCE))
        workloads[SIDE_REFERENCE].limits.seconds *= fmax(REFERENCE_PATIENCE, 2 * ratio_cap(rule));
    /* The submission is never stopped, as either side: its output would go unchecked. */
    gboolean times_reference = !comparison->cost && is_reference(comparison, SIDE_REFERENCE);
    /* A region is paused only between calls, and its time is known only at the end. */
    int regions = (workloads[0].timed == TIMED_REGION) + (workloads[1].timed == TIMED_REGION);
    gboolean may_stop = times_reference && regions == 0 && !rule->leaderboard && !rule->is_ranked &&
                        !comparison->projects[0]->lab->options.waits_for_references;
    return (PairSpec){
        .start = start_side,
        .judge = judge_side,
        .release = (GDestroyNotify)run_free,
        .data = comparison,
        .request.cores = {workloads[0].cores, workloads[1].cores},
        .request.fixed_cost = comparison->fixed_cost,
        .request.enough = may_stop ? ratio_cap(rule) / comparison->factor : INFINITY,
        .request.reference = times_reference ? comparison->origin : NULL,
        .calls = regions == 2 ? MIN(workloads[0].calls, workloads[1].calls) : 0,
        .may_take_turns =
            times_reference && regions != 1 && !workloads[0].processes && !workloads[1].processes,
    };
}

/* Builds and expected outputs come first, so that they neither use the budget nor split a pair. */
static gboolean prepare(const Comparison *comparison, GError **error)
{
    for (Side side = 2; side-- > 0 && comparison->projects[side];) {
        const Workload *workload = &comparison->workloads[side];
        const GPtrArray *expected = NULL;
        if (!project_build(comparison->projects[side], workload->build, error) ||
            (!is_reference(comparison, side) &&
             !lab_expected(comparison->projects[side]->lab, workload, &expected, error)))
            return FALSE;
    }
    return TRUE;
}

/* A bound from a stopped reference may lie below a new curve's top, and would hold the estimate
 * down. */
static void go_on_from(Series *series, const Series *earlier)
{
    for (size_t i = 0; i < earlier->count; i++) {
        if (earlier->pairs[i].stopped)
            return;
    }
    for (size_t i = 0; i < earlier->count; i++)
        series_add_pair(series, earlier->pairs[i]);
}

typedef struct {
    PairSpec *specs;
    GPtrArray *all;
    SeriesOptions options;
} Measuring;

static gboolean add_pairs(void *data, GError **error)
{
    const Measuring *measuring = data;
    SeriesOptions options = measuring->options;
    options.budget = G_MINDOUBLE;
    options.least_pairs = 1;
    return pair_measure_series(measuring->specs, measuring->all, &options, error);
}

json_t *ratio_measure(const RatioRule *rule, GArray *comparisons, GError **error)
{
    const Project *submission = g_array_index(comparisons, Comparison, 0).projects[SIDE_SUBMISSION];
    g_autoptr(GPtrArray) earlier = series_from_json(json_object_get(submission->earlier, "series"));
    g_autoptr(GPtrArray) all = series_new_list();
    g_autofree PairSpec *specs = g_new(PairSpec, comparisons->len);
    for (guint i = 0; i < comparisons->len; i++) {
        Comparison *comparison = &g_array_index(comparisons, Comparison, i);
        const Workload *workload = &comparison->workloads[SIDE_SUBMISSION];
        if (!prepare(comparison, error))
            return NULL;
        specs[i] = spec_of(rule, comparison);
        Series *series = series_add(all, workload->name, (int)workload->cores, comparison->factor);
        if (i < earlier->len)
            go_on_from(series, earlier->pdata[i]);
    }
    Lab *lab = submission->lab;
    const int *socket = lab->scheduler.socket >= 0 ? &lab->scheduler.socket : NULL;
    scheduler_lock(&lab->scheduler, socket ? MACHINE_UNUSED : MACHINE_ALONE);
    double budget = fmin(rule->budget, lab_seconds_left(lab) / 2);
    SeriesOptions options = {budget, rule->min_pairs, ratio_has_enough, ratio_is_clear,
                             rule,   socket};
    g_autoptr(json_t) evidence = json_object();
    gboolean measured = pair_measure_series(specs, all, &options, error) &&
                        scrutiny_measure(rule, comparisons, all, add_pairs,
                                         &(Measuring){specs, all, options}, evidence, error);
    scheduler_lock(&lab->scheduler, MACHINE_SHARED);
    g_autofree char *settings = ratio_describe_rule(rule);
    json_object_set_new(evidence, "series", series_to_json(all));
    json_object_set_new(evidence, "rule", json_string(settings));
    return measured ? g_steal_pointer(&evidence) : NULL;
}

static GArray *comparisons_of(Lab *lab, Project *submission, const ComparisonSettings *settings)
{
    const Reference *reference = &settings->against;
    Project *trees[] = {lab->starter, lab->solution, submission, NULL};
    GArray *comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    for (const Workload *const *workload = settings->workload; *workload; workload++) {
        Comparison comparison = {
            .projects = {trees[reference->tree], submission},
            .workloads = {reference->workload ? *reference->workload : **workload, **workload},
            .factor = 1,
            .cost = settings->cost,
            .is_printed = settings->is_printed,
            .settings = settings,
            .origin = workload,
        };
        if (reference->target)
            comparison.fixed_cost = settings->is_rate ? 1 / reference->figure : reference->figure;
        if (reference->build)
            comparison.workloads[SIDE_REFERENCE].build = reference->build;
        g_array_append_val(comparisons, comparison);
    }
    return comparisons;
}

gboolean comparison_runs_starter(const void *settings)
{
    const Reference *reference = &((const ComparisonSettings *)settings)->against;
    return reference->tree == TREE_STARTER && !reference->build && !reference->workload;
}

/* A student has no solution to compare with. */
Publicity comparison_make_public(json_t *settings)
{
    const json_t *against = json_object_get(settings, "against");
    const char *tree =
        json_is_object(against) ? json_get_text(against, "tree") : json_as_text(against);
    return g_ascii_strcasecmp(tree, tree_names[TREE_SOLUTION]) == 0 ? PUBLIC_NOT : PUBLIC_WHOLE;
}

json_t *comparison_measure(Project *submission, const void *settings, GError **error)
{
    g_autoptr(GArray) comparisons = comparisons_of(submission->lab, submission, settings);
    return ratio_measure(&((const ComparisonSettings *)settings)->rule, comparisons, error);
}

gboolean comparison_prepare(Lab *lab, const void *settings, GError **error)
{
    g_autoptr(GArray) comparisons = comparisons_of(lab, NULL, settings);
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = &g_array_index(comparisons, Comparison, i);
        if (is_reference(comparison, SIDE_REFERENCE) &&
            !project_build(comparison->projects[SIDE_REFERENCE],
                           comparison->workloads[SIDE_REFERENCE].build, error))
            return FALSE;
    }
    return TRUE;
}
