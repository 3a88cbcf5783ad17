/* The measuring half of ratio.h. */
#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/checks/ratio.h"
#include "grader/rubric/sections.h"

#include <math.h>

enum { MOST_PAIRS = 400 };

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

GArray *ratio_duels(Project *submission, const Workload *const *workloads, const Opponent *opponent)
{
    Project *trees[] = {submission->lab->starter, submission->lab->solution, submission};
    GArray *duels = g_array_new(FALSE, FALSE, sizeof(Duel));
    for (; *workloads; workloads++) {
        Duel duel = {
            .projects = {trees[opponent->tree], submission},
            .workloads = {opponent->workload ? *opponent->workload : **workloads, **workloads},
            .factor = 1,
        };
        if (opponent->build)
            duel.workloads[SIDE_REFERENCE].build = opponent->build;
        g_array_append_val(duels, duel);
    }
    return duels;
}

/* A starter may be slow and wrong, and still set the pace. The submission's output always counts.
 */
static gboolean check_run(const Duel *duel, Side side, const Run *run, GError **error)
{
    Project *project = duel->projects[side];
    if (project == duel->projects[SIDE_SUBMISSION])
        return lab_judge(project->lab, run, error) || project_blame(project, error);
    return run_check_end(run, error) || project_blame(project, error);
}

static gboolean run_side(const Contest *contest, Side side, const cpu_set_t *cpus, double stop_at,
                         Reading *reading, GError **error)
{
    const Duel *duel = contest->data;
    gboolean is_reference = duel->projects[side] != duel->projects[SIDE_SUBMISSION];
    Workload workload = duel->workloads[side];
    /* The time limit is meant for the faster program. */
    workload.limits.seconds *= is_reference ? duel->patience : 1;
    g_autoptr(Run) run = project_new_run(duel->projects[side], &workload, RUN_TIMED, cpus, error);
    if (!run || !job_continue(run->job, stop_at, error))
        return FALSE;
    const SandboxReport *report = &run->job->report;
    /* A reference that outlasts even that has shown the submission to deserve full marks. */
    *reading = (Reading){report->own_seconds,
                         report->end == SANDBOX_PAUSED ||
                             (is_reference && !duel->cost && report->end == SANDBOX_OVER_TIME)};
    if (reading->stopped)
        return TRUE;
    if (!check_run(duel, side, run, error))
        return FALSE;
    return !duel->cost || duel->cost(run, duel->settings, &reading->cost, error) ||
           project_blame(duel->projects[side], error);
}

static Contest contest_of(const RatioRule *rule, Duel *duel)
{
    /* The submission is never stopped, as either side: its output would go unchecked. */
    gboolean may_stop = !rule->leaderboard && !duel->cost && duel->projects[0] != duel->projects[1];
    duel->patience = 2 * fmax(1, ratio_cap(rule));
    return (Contest){
        .run = run_side,
        .data = duel,
        .cores = {duel->workloads[0].cores, duel->workloads[1].cores},
        .enough = may_stop ? ratio_cap(rule) / duel->factor : INFINITY,
    };
}

/* Builds and expected outputs come first, so that they neither use the budget nor split a pair. */
static json_t *prepare(const GArray *duels, GError **error)
{
    g_autoptr(json_t) series = json_array();
    for (guint i = 0; i < duels->len; i++) {
        const Duel *duel = &g_array_index(duels, Duel, i);
        const Workload *workload = &duel->workloads[SIDE_SUBMISSION];
        Project *submission = duel->projects[SIDE_SUBMISSION];
        const GPtrArray *expected = NULL;
        if (!project_build(submission, workload->build, error) ||
            !project_build(duel->projects[SIDE_REFERENCE], duel->workloads[SIDE_REFERENCE].build,
                           error) ||
            !lab_expected(submission->lab, workload, &expected, error))
            return NULL;
        json_array_append_new(
            series, json_pack("{so si sf s[]}", "workload", json_text(workload->name), "cores",
                              (int)workload->cores, "factor", duel->factor, "pairs"));
    }
    return json_pack("{sO}", "series", series);
}

json_t *ratio_measure(const RatioRule *rule, const GArray *duels, GError **error)
{
    g_autoptr(json_t) evidence = prepare(duels, error);
    if (!evidence)
        return NULL;
    size_t least =
        rule->min_pairs ? rule->min_pairs : statistics_least_samples(RATIO_ALPHA / duels->len);
    g_autoptr(GTimer) timer = g_timer_new();
    for (size_t round = 0; round < MAX(least, MOST_PAIRS); round++) {
        double spent = g_timer_elapsed(timer, NULL);
        if (round >= least &&
            (ratio_is_settled(rule, evidence) || spent + spent / (double)round > rule->budget))
            break;
        progress_show_bar(round < least ? (double)round / (double)least : spent / rule->budget,
                          "Measuring pair %zu", round + 1);
        JSON_EACH (series, json_object_get(evidence, "series")) {
            Contest contest = contest_of(rule, &g_array_index(duels, Duel, series_index));
            if (!pairs_add(&contest, json_object_get(series, "pairs"), error))
                return NULL;
        }
    }
    return g_steal_pointer(&evidence);
}
