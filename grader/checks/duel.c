/* The measuring half of ratio.h. */
#include "grader/base/fault.h"
#include "grader/checks/ratio.h"
#include "grader/rubric/sections.h"

#include <math.h>

/* The time limit is meant for the faster program. A reference gets this many times as long. */
enum { LEAST_PATIENCE = 10 };

static const char *const tree_names[] = {"starter", "solution", "submission", NULL};

static gboolean read_tree(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (!read_choice(node, tree_names, target, error))
        return FALSE;
    return *(TreeName *)target != TREE_SOLUTION || rubric->solution ||
           node_fault(node, error, "the rubric names no `solution` folder");
}

gboolean read_opponent(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(Opponent, tree, read_tree, OPTIONAL),
        FIELD(Opponent, build, read_build_name, OPTIONAL),
        FIELD(Opponent, workload, read_workload_name, OPTIONAL),
        {0},
    };
    Opponent *opponent = target;
    if (!(node->type == NODE_MAP ? schema_read_fields(rubric, node, fields, opponent, error)
                                 : read_tree(rubric, node, &opponent->tree, error)))
        return FALSE;
    return opponent->tree != TREE_SUBMISSION || opponent->build || opponent->workload ||
           node_fault(node, error,
                      "the submission would race itself; give another `build` or `workload`");
}

char *opponent_describe(const Opponent *opponent)
{
    GString *text = g_string_new(opponent->tree == TREE_SUBMISSION ? "your program" : "the ");
    if (opponent->tree != TREE_SUBMISSION)
        g_string_append(text, tree_names[opponent->tree]);
    if (opponent->build)
        g_string_append_printf(text, "'s %s build", opponent->build->name);
    if (opponent->workload)
        g_string_append_printf(text, " on workload %s", opponent->workload->name);
    return g_string_free(text, FALSE);
}

static gboolean is_reference(const Duel *duel, Side side)
{
    return duel->projects[side] != duel->projects[SIDE_SUBMISSION];
}

static void *start_side(Contest *contest, Side side, const cpu_set_t *cpus, Job **job,
                        GError **error)
{
    const Duel *duel = contest->data;
    Run *run =
        project_new_run(duel->projects[side], &duel->workloads[side], RUN_TIMED, cpus, error);
    *job = run ? run->job : NULL;
    return run;
}

/* A starter may be slow and wrong, and still set the pace. The submission's output always counts.
 */
static gboolean judge_side(Contest *contest, Side side, void *run, double *cost, GError **error)
{
    const Duel *duel = contest->data;
    Project *project = duel->projects[side];
    gboolean sound =
        is_reference(duel, side) ? run_check_end(run, error) : lab_judge(project->lab, run, error);
    return (sound && (!duel->cost || duel->cost(run, duel->settings, cost, error))) ||
           project_blame(project, error);
}

static Contest contest_of(const RatioRule *rule, Duel *duel)
{
    /* The submission is never stopped, as either side: its output would go unchecked. */
    gboolean races_reference = !duel->cost && is_reference(duel, SIDE_REFERENCE);
    if (is_reference(duel, SIDE_REFERENCE))
        duel->workloads[SIDE_REFERENCE].limits.seconds *= fmax(LEAST_PATIENCE, 2 * ratio_cap(rule));
    return (Contest){
        .start = start_side,
        .judge = judge_side,
        .release = (GDestroyNotify)run_free,
        .data = duel,
        .cores = {duel->workloads[0].cores, duel->workloads[1].cores},
        .enough =
            races_reference && !rule->leaderboard && !duel->projects[0]->lab->waits_for_references
                ? ratio_cap(rule) / duel->factor
                : INFINITY,
        .reference = races_reference ? duel->origin : NULL,
        .may_take_turns =
            races_reference && !duel->workloads[0].processes && !duel->workloads[1].processes,
    };
}

/* Builds and expected outputs come first, so that they neither use the budget nor split a pair. */
static gboolean prepare(const Duel *duel, GError **error)
{
    for (Side side = 2; side-- > 0;) {
        const Workload *workload = &duel->workloads[side];
        const GPtrArray *expected = NULL;
        if (!project_build(duel->projects[side], workload->build, error) ||
            (!is_reference(duel, side) &&
             !lab_expected(duel->projects[side]->lab, workload, &expected, error)))
            return FALSE;
    }
    return TRUE;
}

/* A bound from a stopped reference may lie below a new curve's top, and would hold the estimate
 * down.
 */
static json_t *pairs_to_go_on_from(const Project *submission, size_t index)
{
    json_t *pairs = json_object_get(
        json_array_get(json_object_get(submission->earlier, "series"), index), "pairs");
    JSON_EACH (pair, pairs) {
        if (json_get_flag(pair, "stopped"))
            return json_array();
    }
    return json_is_array(pairs) ? json_copy(pairs) : json_array();
}

json_t *ratio_measure(const RatioRule *rule, GArray *duels, GError **error)
{
    g_autoptr(json_t) all_series = json_array();
    const Project *submission = g_array_index(duels, Duel, 0).projects[SIDE_SUBMISSION];
    g_autofree Contest *contests = g_new(Contest, duels->len);
    for (guint i = 0; i < duels->len; i++) {
        Duel *duel = &g_array_index(duels, Duel, i);
        const Workload *workload = &duel->workloads[SIDE_SUBMISSION];
        if (!prepare(duel, error))
            return NULL;
        contests[i] = contest_of(rule, duel);
        json_array_append_new(all_series,
                              json_pack("{so si sf so}", "workload", json_text(workload->name),
                                        "cores", (int)workload->cores, "factor", duel->factor,
                                        "pairs", pairs_to_go_on_from(submission, i)));
    }
    const Lab *lab = submission->lab;
    lab_lock_machine(lab, lab->referee ? MACHINE_UNUSED : MACHINE_ALONE);
    Plan plan = {fmin(rule->budget, lab_seconds_left(lab) / 2),
                 rule->min_pairs,
                 ratio_is_settled,
                 rule,
                 lab->referee,
                 ratio_is_clear};
    gboolean measured = series_measure(contests, all_series, &plan, error);
    lab_lock_machine(lab, MACHINE_SHARED);
    g_autofree char *settings = ratio_describe_rule(rule);
    return measured ? json_pack("{sO ss}", "series", all_series, "rule", settings) : NULL;
}

static GArray *duels_of(Lab *lab, Project *submission, const Match *match, CostReader *cost)
{
    const Opponent *opponent = &match->against;
    Project *trees[] = {lab->starter, lab->solution, submission};
    GArray *duels = g_array_new(FALSE, FALSE, sizeof(Duel));
    for (const Workload *const *workload = match->workload; *workload; workload++) {
        Duel duel = {
            .projects = {trees[opponent->tree], submission},
            .workloads = {opponent->workload ? *opponent->workload : **workload, **workload},
            .factor = 1,
            .cost = cost,
            .settings = match,
            .origin = workload,
        };
        if (opponent->build)
            duel.workloads[SIDE_REFERENCE].build = opponent->build;
        g_array_append_val(duels, duel);
    }
    return duels;
}

json_t *ratio_measure_match(Project *submission, const Match *match, CostReader *cost,
                            GError **error)
{
    g_autoptr(GArray) duels = duels_of(submission->lab, submission, match, cost);
    return ratio_measure(&match->rule, duels, error);
}

gboolean ratio_prepare_match(Lab *lab, const void *match, GError **error)
{
    g_autoptr(GArray) duels = duels_of(lab, NULL, match, NULL);
    for (guint i = 0; i < duels->len; i++) {
        const Duel *duel = &g_array_index(duels, Duel, i);
        if (is_reference(duel, SIDE_REFERENCE) &&
            !project_build(duel->projects[SIDE_REFERENCE], duel->workloads[SIDE_REFERENCE].build,
                           error))
            return FALSE;
    }
    return TRUE;
}
