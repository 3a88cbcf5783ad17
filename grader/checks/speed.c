#include "grader/checks/scrutiny.h"
#include "grader/lab/keys.h"

#include <math.h>

/* One run serves everyone who shares the store. It only picks out submissions for a TA to read. */
static double time_solution(Lab *lab, const Workload *workload)
{
    const Inputs *inputs = lab_inputs(lab, workload, NULL);
    if (!inputs)
        return 0;
    g_autofree char *key = key_of_expected(lab, workload, inputs);
    g_autoptr(json_t) stored = store_load(lab->store, STORE_TIMES, key);
    if (!stored) {
        Pair probe = {0};
        scrutiny_probe(lab->solution, &(Comparison){.workloads[SIDE_SUBMISSION] = *workload},
                       SIDE_SUBMISSION, INFINITY, &probe);
        stored = json_pack("{sf}", "seconds", probe.usage[SIDE_SUBMISSION].seconds);
        store_save(lab->store, STORE_TIMES, key, stored, NULL);
    }
    return json_get_number(stored, "seconds");
}

/* By workload; NULL with no solution, or no store to keep them in. */
static json_t *solution_times(Lab *lab, const ComparisonSettings *settings)
{
    json_t *times = lab->solution && lab->store ? json_array() : NULL;
    for (const Workload *const *workload = settings->workload; times && *workload; workload++)
        json_array_append_new(times, json_real(time_solution(lab, *workload)));
    return times;
}

static gboolean prepare(Lab *lab, const void *settings, GError **error)
{
    if (!comparison_prepare(lab, settings, error))
        return FALSE;
    json_decref(solution_times(lab, settings));
    return TRUE;
}

static json_t *measure(Project *submission, const void *settings, GError **error)
{
    json_t *evidence = comparison_measure(submission, settings, error);
    json_t *times = evidence ? solution_times(submission->lab, settings) : NULL;
    if (times)
        json_object_set_new(evidence, "solution_seconds", times);
    return evidence;
}

static void set_seconds(const json_t *evidence, Ratio *ratio)
{
    g_autoptr(GPtrArray) all = series_from_json(json_object_get(evidence, "series"));
    const json_t *times = json_object_get(evidence, "solution_seconds");
    ratio->seconds = ratio->solution_seconds = all->len > 0;
    for (guint i = 0; i < all->len; i++) {
        ratio->seconds *= pow(series_median_cost(all->pdata[i], SIDE_SUBMISSION), 1.0 / all->len);
        ratio->solution_seconds *= pow(json_number_value(json_array_get(times, i)), 1.0 / all->len);
    }
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const ComparisonSettings *settings = data;
    RatioSummary summary = ratio_score(&settings->rule, evidence, "speedup", verdict);
    g_autofree char *reference = reference_describe(&settings->against);
    verdict->ratio.is_speedup = TRUE;
    set_seconds(evidence, &verdict->ratio);
    unsigned cores = settings->workload[0]->cores;
    summary.amount[0] = g_ascii_toupper(summary.amount[0]);
    g_autofree char *where = settings->workload[1]
                                 ? g_strdup("as a capped mean over the workloads")
                                 : g_strdup_printf("on %u core%s", cores, cores == 1 ? "" : "s");
    verdict_set(verdict, verdict->share, "%sx %s %s, %s%s", summary.amount,
                summary.value >= 1.05 ? "faster than" : "the speed of", reference, where,
                summary.certainty);
    ratio_conclude(&settings->rule, evidence, settings->workload[1] ? "x on each workload" : "x",
                   "Profile again, and work on the hottest function.", verdict);
}

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    ComparisonSettings *settings = target;
    return reference_read_target(rubric, &settings->against, read_seconds, TRUE, error) &&
           ratio_check_rule(rubric, node, target, error);
}

static const ComparisonSettings defaults = {.rule = RATIO_DEFAULTS};

const CheckKind speed_check = {
    COMPARISON_KIND("speed", defaults, check_settings, prepare, measure, score, {0}),
    .shortcuts = SHORTCUT_ANSWERS | SHORTCUT_SLEEP,
};
