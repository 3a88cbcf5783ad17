/* The submission on more cores against itself on the fewest. */
#include "grader/checks/ratio.h"

typedef enum { BY_EFFICIENCY, BY_SPEEDUP } Measure;

typedef struct {
    RatioRule rule;
    const Workload *workload;
    GArray *cores;
    gboolean weak;
    Measure measure;
} ScalingSettings;

static const char *const measure_names[] = {"efficiency", "speedup", NULL};

static gboolean read_measure(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                             GError **error)
{
    return read_choice(node, measure_names, target, error);
}

static gboolean read_core_counts(Rubric *rubric, const Node *node, void *target, GError **error)
{
    GArray *counts = schema_keep(rubric, g_array_new(FALSE, FALSE, sizeof(unsigned)),
                                 (GDestroyNotify)g_array_unref);
    *(GArray **)target = counts;
    for (unsigned i = 0, last = 0; node->type == NODE_LIST && i < node->children->len; i++) {
        unsigned count = 0;
        if (!read_count(rubric, node_at(node, i), &count, error))
            return FALSE;
        if (count <= last)
            return node_fault(node, error, "the counts must rise");
        g_array_append_val(counts, count);
        last = count;
    }
    return counts->len >= 2 ||
           node_fault(node, error, "expected two counts of cores or more, such as [1, 2, 4]");
}

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    const ScalingSettings *settings = target;
    g_auto(GStrv) sizes = words_join(settings->workload->generate.run, settings->workload->args);
    g_auto(GStrv) words = words_join((Words)sizes, settings->workload->env);
    g_autofree char *all = g_strjoinv(" ", words);
    if (settings->weak && !strstr(all, "{cores}"))
        return node_fault(node_get(node, "weak"), error,
                          "the workload must grow with {cores}, in `generate`, `args` or `env`");
    if (settings->workload->ranks && !settings->workload->has_rank_per_core)
        return node_fault(
            node_get(node, "workload"), error,
            "scaling runs one rank on each core, so leave `cores` out of this workload");
    return ratio_check_rule(rubric, node, target, error);
}

/* What turns the ratio of times into the measure, on `growth` times the cores. */
static double factor_for(const ScalingSettings *settings, double growth)
{
    return (settings->weak ? growth : 1) / (settings->measure == BY_EFFICIENCY ? growth : 1);
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const ScalingSettings *settings = data;
    g_autoptr(GArray) comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    for (guint i = 1; i < settings->cores->len; i++) {
        Comparison comparison = {.projects = {submission, submission},
                                 .workloads = {*settings->workload, *settings->workload}};
        comparison.workloads[SIDE_REFERENCE].cores = g_array_index(settings->cores, unsigned, 0);
        comparison.workloads[SIDE_SUBMISSION].cores = g_array_index(settings->cores, unsigned, i);
        double growth = (double)comparison.workloads[SIDE_SUBMISSION].cores /
                        comparison.workloads[SIDE_REFERENCE].cores;
        comparison.factor = factor_for(settings, growth);
        comparison.growth = settings->weak ? growth : 0;
        g_array_append_val(comparisons, comparison);
    }
    return ratio_measure(&settings->rule, comparisons, error);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const ScalingSettings *settings = data;
    const char *key = measure_names[settings->measure];
    RatioSummary summary = ratio_score(&settings->rule, evidence, key, verdict);
    g_autoptr(GString) table = g_string_new("");
    JSON_EACH (series, json_object_get(verdict->data, "series")) {
        double growth =
            json_get_number(series, "cores") / g_array_index(settings->cores, unsigned, 0);
        double speedup =
            json_get_number(series, key) * (settings->measure == BY_EFFICIENCY ? growth : 1);
        json_object_set_new(series, "speedup", json_real(speedup));
        json_object_set_new(series, "efficiency", json_real(speedup / growth));
        g_string_append_printf(table, "\n%.0f cores: speedup %.2f, efficiency %.2f",
                               json_get_number(series, "cores"), speedup, speedup / growth);
    }
    verdict_set(verdict, verdict->share, "%s scaling has %s %s%s%s",
                settings->weak ? "Weak" : "Strong", key, summary.amount, summary.certainty,
                table->str);
    ratio_conclude(
        &settings->rule, evidence, "",
        settings->workload->ranks
            ? "Look for serial parts, uneven shares of the work, and ranks that wait for messages."
            : "Look for serial parts, uneven shares of the work, and data that threads fight over.",
        verdict);
}

static const GArray *core_counts(const void *settings)
{
    return ((const ScalingSettings *)settings)->cores;
}

const CheckKind scaling_check = {
    .schema =
        {
            .key = "scaling",
            .fields =
                (const Field[]){
                    FIELD(ScalingSettings, workload, read_workload_name, REQUIRED),
                    FIELD(ScalingSettings, cores, read_core_counts, REQUIRED),
                    FIELD(ScalingSettings, weak, read_flag, OPTIONAL),
                    FIELD(ScalingSettings, measure, read_measure, OPTIONAL),
                    RATIO_FIELDS,
                    {0},
                },
            .size = sizeof(ScalingSettings),
            .defaults = &(const ScalingSettings){.rule = RATIO_DEFAULTS},
            .finish = check_settings,
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
    .cost = COST_TIMING,
    .shortcuts = SHORTCUT_ANSWERS | SHORTCUT_SLEEP,
    .core_counts = core_counts,
    .wants_more = ratio_wants_more,
};
