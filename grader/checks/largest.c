/* The largest of some rising sizes that the program finishes in time. */
#include "grader/base/fault.h"
#include "grader/checks/ratio.h"

#include <math.h>

/* Noise only slows a run, so the quickest of these counts, and cannot flatter a program. */
enum { MOST_TRIES = 5, HOPELESS_TRIES = 2 };
static const double hopeless = 1.5;

typedef struct {
    RatioRule rule; /* over the number of sizes */
    const Workload **workload;
    Reference within;
} LargestSettings;

static unsigned count_sizes(const LargestSettings *settings)
{
    unsigned count = 0;
    while (settings->workload[count])
        count++;
    return count;
}

static gboolean read_within(Rubric *rubric, const Node *node, void *target, GError **error)
{
    *(Reference *)target = (Reference){.tree = TREE_NONE, .target = node};
    return reference_read_target(rubric, target, read_seconds, TRUE, error);
}

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    LargestSettings *settings = target;
    Curve *curve = &settings->rule.curve;
    unsigned sizes = count_sizes(settings);
    for (unsigned i = 0; i < sizes; i++) {
        if (settings->workload[i]->limits.seconds < settings->within.figure)
            return node_fault(node_get(node, "within"), error, "is above the time limit of `%s`",
                              settings->workload[i]->name);
    }
    if (curve->count == 0) {
        *curve = (Curve){schema_allocate(rubric, sizes * sizeof(CurvePoint)), sizes, CURVE_STEPS};
        for (unsigned i = 0; i < sizes; i++)
            curve->points[i] = (CurvePoint){i + 1, (i + 1.0) / sizes};
    }
    return curve_top(curve) <= sizes ||
           node_fault(node, error, "full marks need %g sizes done, and there are only %u",
                      curve_top(curve), sizes);
}

static gboolean is_too_large(const GError *error)
{
    const Failure *failure = fault_kind(error) == FAULT_STUDENT ? fault_get_failure(error) : NULL;
    return failure && failure->workload &&
           (failure->cause == CAUSE_OVER_TIME || failure->cause == CAUSE_OVER_MEMORY);
}

/* Sets `*seconds` to infinity for a run that met a limit. */
static gboolean time_once(Project *submission, const Workload *workload, double *seconds,
                          GError **error)
{
    const RatioRule one_run = {.curve = {(CurvePoint[]){{1, 1}}, 1, CURVE_STEPS}, .min_pairs = 1};
    Comparison comparison = {.projects[SIDE_SUBMISSION] = submission,
                             .workloads = {*workload, *workload},
                             .factor = 1,
                             .fixed_cost = 1};
    g_autoptr(GArray) comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    g_array_append_val(comparisons, comparison);
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) evidence = ratio_measure(&one_run, comparisons, &failure);
    g_autoptr(GPtrArray) all = series_from_json(json_object_get(evidence, "series"));
    *seconds = evidence ? series_median_cost(all->pdata[0], SIDE_SUBMISSION) : INFINITY;
    return evidence || is_too_large(failure) || fault_repeat(error, failure);
}

/* The evidence has the "seconds" of each size that was tried: null for one that met a limit. */
static json_t *measure(Project *submission, const void *data, GError **error)
{
    const LargestSettings *settings = data;
    double allowed = settings->within.figure;
    g_autoptr(json_t) times = json_array();
    double least = 0;
    for (const Workload *const *size = settings->workload; *size && least <= allowed; size++) {
        least = INFINITY;
        for (int tries = 0;
             least > allowed && tries < (least > hopeless * allowed ? HOPELESS_TRIES : MOST_TRIES);
             tries++) {
            double seconds = 0;
            if (!time_once(submission, *size, &seconds, error))
                return NULL;
            least = fmin(least, seconds);
        }
        json_array_append_new(times, isfinite(least) ? json_real(least) : json_null());
    }
    return json_pack("{sO}", "seconds", times);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const LargestSettings *settings = data;
    const json_t *times = json_object_get(evidence, "seconds");
    unsigned sizes = count_sizes(settings);
    unsigned done = 0;
    while (done < sizes && json_is_number(json_array_get(times, done)) &&
           json_number_value(json_array_get(times, done)) <= settings->within.figure)
        done++;
    verdict->ratio = (Ratio){.is_measured = TRUE, .value = done, .lowest = done, .figure = done};
    verdict->data = json_pack("{si}", "sizes", (int)done);
    verdict_set(verdict, curve_share(&settings->rule.curve, done),
                "%u of %u sizes finish within %g s%s%s", done, sizes, settings->within.figure,
                done ? "; the largest is " : "", done ? settings->workload[done - 1]->name : "");
    if (verdict->share >= 1)
        return;
    const Workload *next = settings->workload[done];
    const json_t *seconds = json_array_get(times, done);
    /* A time can carry its workload's input. */
    g_autofree char *took = json_is_number(seconds) && !next->hidden
                                ? g_strdup_printf("takes %.3g s", json_number_value(seconds))
                                : g_strdup("takes too long, or needs too much memory");
    verdict_hint(verdict, "The next, %s, %s. Profile that size, and work on the hottest function.",
                 next->name, took);
}

const CheckKind largest_check = {
    .schema =
        {
            .key = "largest",
            .fields =
                (const Field[]){
                    FIELD(LargestSettings, workload, read_workload_names, REQUIRED),
                    FIELD(LargestSettings, within, read_within, REQUIRED),
                    RATIO_CURVE_FIELDS,
                    {0},
                },
            .size = sizeof(LargestSettings),
            .finish = check_settings,
        },
    .measure = measure,
    .score = score,
    .cost = COST_TIMING,
    .shortcuts = SHORTCUT_ANSWERS,
};
