#include "grader/checks/ratio.h"

static gboolean peak_bytes(const Run *run, const void *settings G_GNUC_UNUSED, double *cost,
                           GError **error G_GNUC_UNUSED)
{
    *cost = (double)run->job->report.peak_bytes;
    return TRUE;
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const ComparisonSettings *settings = data;
    RatioSummary summary = ratio_score(&settings->rule, evidence, "saving", verdict);
    g_autofree char *reference = reference_describe(&settings->against);
    verdict_set(verdict, verdict->share, "Peak memory is %sx smaller than %s%s%s", summary.amount,
                settings->against.target ? "" : "that of ", reference, summary.certainty);
    ratio_conclude(&settings->rule, evidence, "x",
                   "Look for copies of the data, and for wider types than it needs.", verdict);
}

static gboolean read_bytes(Rubric *rubric, const Node *node, void *target, GError **error)
{
    guint64 bytes = 0;
    gboolean is_read = read_size(rubric, node, &bytes, error);
    *(double *)target = (double)bytes;
    return is_read;
}

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    ComparisonSettings *settings = target;
    return reference_read_target(rubric, &settings->against, read_bytes, FALSE, error) &&
           ratio_check_rule(rubric, node, target, error);
}

static const ComparisonSettings defaults = {.rule = RATIO_DEFAULTS, .cost = peak_bytes};

const CheckKind memory_check = {
    COMPARISON_KIND("memory", defaults, check_settings, comparison_prepare, comparison_measure,
                    score, {0}),
    .shortcuts = SHORTCUT_ANSWERS,
};
