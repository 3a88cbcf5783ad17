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
    verdict_set(verdict, verdict->share, "Peak memory is %sx smaller than that of %s%s",
                summary.amount, reference, summary.certainty);
    ratio_conclude(&settings->rule, evidence, "x",
                   "Look for copies of the data, and for wider types than it needs.", verdict);
}

static const ComparisonSettings defaults = {.rule = RATIO_DEFAULTS, .cost = peak_bytes};

const CheckKind memory_check = {
    COMPARISON_KIND("memory", defaults, ratio_check_rule, comparison_prepare, comparison_measure,
                    score, {0}),
    .shortcuts = SHORTCUT_ANSWERS,
};
