/* An exact count of events on a simulated machine, against a reference's or a fixed target. */
#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/checks/count_run.h"
#include "grader/checks/ratio.h"

#include <math.h>

typedef enum { INSTRUCTIONS, L1_MISSES, LL_MISSES, BRANCH_MISSES, CYCLES } Event;

typedef struct {
    RatioRule rule;
    const Workload *workload;
    Reference against;
    Event event;
    const char *function; /* NULL for the whole program */
} CountSettings;

/* What honest code changes outside the function: the paths that malloc and printf take, say. */
enum { SPARE_INSTRUCTIONS = 5000 };

static const char *const event_keys[] = {"instructions",  "l1_misses", "ll_misses",
                                         "branch_misses", "cycles",    NULL};

static const struct {
    const char *name;
    double cycles; /* for each */
    const char *advice;
} events[] = {
    [INSTRUCTIONS] = {"instructions", 1,
                      "Find where they go with valgrind --tool=callgrind, and do less work there."},
    [L1_MISSES] = {"L1 data cache misses", 10,
                   "Use all of a 64-byte line while it is in the cache, which holds 32K."},
    [LL_MISSES] = {"last-level cache misses", 100,
                   "Make the data smaller, or finish with a part of it while that is in the cache, "
                   "which holds 8M."},
    [BRANCH_MISSES] = {"mispredicted branches", 10,
                       "Look for a condition in a hot loop that depends on the data."},
    [CYCLES] = {"estimated cycles", 0,
                "Find the instructions and misses with valgrind --tool=callgrind --cache-sim=yes."},
};

static gboolean read_event(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                           GError **error)
{
    return read_choice(node, event_keys, target, error);
}

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    CountSettings *settings = target;
    const BuildSpec *build = settings->workload->build;
    const Workload *both[] = {settings->workload, settings->against.workload};
    for (size_t i = 0; i < G_N_ELEMENTS(both) && both[i]; i++) {
        if (both[i]->under || both[i]->ranks)
            return node_fault(node, error, "the workload `%s` has `%s`, so it cannot be counted",
                              both[i]->name, both[i]->under ? "under" : "ranks");
    }
    if (settings->function && !text_matches(settings->function, "^\\w+(::\\w+)*\\z"))
        return node_fault(node_get(node, "function"), error,
                          "expected a name alone, such as `transpose` or `grid::step`");
    if (settings->function && !words_count(build->protect) && !build->take)
        return node_fault(node, error,
                          "students could change what calls `%s`; `protect` the harness in the "
                          "build `%s`",
                          settings->function, build->name);
    return reference_read_target(rubric, &settings->against, read_amount, FALSE, error) &&
           ratio_check_rule(rubric, node, target, error);
}

static double count_of(const json_t *report, const char *part, Event event)
{
    const json_t *counts = json_object_get(report, part);
    double cycles = 0;
    for (Event each = 0; each < CYCLES; each++)
        cycles += events[each].cycles * json_get_number(counts, event_keys[each]);
    return event == CYCLES ? cycles : json_get_number(counts, event_keys[event]);
}

static gboolean fail_on_calls(const Workload *workload, char *detail, GError **error)
{
    fault_of_student(error, &(Failure){.cause = CAUSE_FUNCTION_NOT_CALLED,
                                       .detail = detail,
                                       .workload = workload->name,
                                       .hidden = workload->hidden});
    g_free(detail);
    return FALSE;
}

/* A reference may be wrong. The submission's output always counts. */
static json_t *count(Project *project, const Workload *workload, const char *function,
                     GError **error)
{
    g_autoptr(json_t) report = count_run(project, workload, function, !project->role, error);
    if (report &&
        (!function || json_get_number(report, "calls") > 0 ||
         fail_on_calls(workload, g_strconcat("never finished a call to ", function, NULL), error)))
        return g_steal_pointer(&report);
    project_blame(project, error);
    return NULL;
}

static gboolean can_be_counted(Project *project, const void *data, GError **error)
{
    const CountSettings *settings = data;
    g_autoptr(json_t) report = count(project, settings->workload, settings->function, error);
    return report != NULL;
}

static json_t *count_reference(Project *submission, const CountSettings *settings, GError **error)
{
    const Reference *reference = &settings->against;
    Project *trees[] = {submission->lab->starter, submission->lab->solution, submission};
    Workload workload = reference->workload ? *reference->workload : *settings->workload;
    workload.build = reference->build ? reference->build : workload.build;
    return count(trees[reference->tree], &workload, settings->function, error);
}

/* The evidence has the simulator's reports for the `submission`, the `reference` and, where one
 * function is counted, the `harness`: the lab's own program, for what it does around the calls. */
static json_t *measure(Project *submission, const void *data, GError **error)
{
    const CountSettings *settings = data;
    Lab *lab = submission->lab;
    Project *model = lab->solution ? lab->solution : lab->starter;
    g_autoptr(json_t) harness =
        settings->function ? count(model, settings->workload, settings->function, error) : NULL;
    if (settings->function && !harness)
        return NULL;
    g_autoptr(json_t) own = count(submission, settings->workload, settings->function, error);
    if (!own) {
        if (!harness)
            project_confirm(lab->solution, can_be_counted, settings, error);
        return NULL;
    }
    if (json_get_number(own, "calls") < json_get_number(harness, "calls")) {
        fail_on_calls(
            settings->workload,
            g_strdup_printf("called %s less often than the harness does", settings->function),
            error);
        return NULL;
    }
    json_t *reference = NULL;
    if (!settings->against.target && !(reference = count_reference(submission, settings, error)))
        return NULL;
    return json_pack("{sO so* sO*}", "submission", own, "reference", reference, "harness", harness);
}

/* Work that was moved out of the function counts as if it had stayed there. */
static double moved_out(const json_t *evidence, Event event)
{
    const json_t *own = json_object_get(evidence, "submission");
    const json_t *harness = json_object_get(evidence, "harness");
    if (!harness || count_of(own, "outside", INSTRUCTIONS) <=
                        count_of(harness, "outside", INSTRUCTIONS) + SPARE_INSTRUCTIONS)
        return 0;
    return fmax(0, count_of(own, "outside", event) - count_of(harness, "outside", event));
}

static char *describe(const CountSettings *settings, const json_t *evidence, double own,
                      double ratio)
{
    g_autofree char *reference = reference_describe(&settings->against);
    const char *name = events[settings->event].name;
    double moved = moved_out(evidence, settings->event);
    GString *text = g_string_new("");
    /* A program chooses its count, and so could spell out a hidden input in it. */
    const Workload *other = settings->against.workload;
    if (settings->workload->hidden || (other && other->hidden)) {
        g_string_printf(text, "The count of %s is %.1fx as good as %s", name,
                        fmin(ratio, ratio_cap(&settings->rule)), reference);
        return g_string_free(text, FALSE);
    }
    g_string_printf(text, "%.0f %s in %s, which is %.2fx as good as %s", own, name,
                    settings->function                          ? settings->function
                    : settings->workload->timed == TIMED_REGION ? "the region"
                                                                : "the program",
                    floor(100 * ratio) / 100, reference);
    if (moved > 0)
        g_string_append_printf(text, ". That includes %.0f from extra work outside it", moved);
    if (json_get_number(json_object_get(evidence, "submission"), "threads") > 0)
        g_string_append(text, ". The program starts threads, so its count can vary");
    return g_string_free(text, FALSE);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const CountSettings *settings = data;
    Event event = settings->event;
    double own = count_of(json_object_get(evidence, "submission"), "inside", event) +
                 moved_out(evidence, event);
    double reference = settings->against.target
                           ? settings->against.figure
                           : count_of(json_object_get(evidence, "reference"), "inside", event);
    double ratio = fmax(reference, 1) / fmax(own, 1);
    g_autofree char *message = describe(settings, evidence, own, ratio);
    verdict_set(verdict, curve_share(&settings->rule.curve, ratio), "%s", message);
    verdict->ratio = (Ratio){.is_measured = TRUE,
                             .figure = own,
                             .value = ratio,
                             .lowest = ratio,
                             .leaderboard = settings->rule.leaderboard ? ratio : 0};
    verdict->data = json_pack("{sI ss sf sf}", "count", (json_int_t)own, "event", event_keys[event],
                              "reference", reference, "ratio", ratio);
    ratio_conclude(&settings->rule, evidence, "x", events[event].advice, verdict);
}

static gboolean prepare(Lab *lab, const void *settings, GError **error)
{
    g_autofree char *simulator = count_find_simulator(lab->jail, error);
    return simulator && (!lab->solution || can_be_counted(lab->solution, settings, error));
}

static gboolean runs_starter(const void *settings)
{
    return comparison_runs_starter(
        &(ComparisonSettings){.against = ((const CountSettings *)settings)->against});
}

const CheckKind count_check = {
    .schema =
        {
            .key = "count",
            .fields =
                (const Field[]){
                    FIELD(CountSettings, workload, read_workload_name, REQUIRED),
                    FIELD(CountSettings, event, read_event, REQUIRED),
                    FIELD(CountSettings, function, read_text, OPTIONAL),
                    FIELD(CountSettings, against, read_against, OPTIONAL),
                    RATIO_CURVE_FIELDS,
                    FIELD(RatioRule, leaderboard, read_flag, SCORING),
                    {0},
                },
            .size = sizeof(CountSettings),
            .finish = check_settings,
        },
    .measure = measure,
    .score = score,
    .prepare = prepare,
    .make_public = comparison_make_public,
    .runs_starter = runs_starter,
    .cost = COST_RUNNING,
    .shortcuts = SHORTCUT_ANSWERS,
};
