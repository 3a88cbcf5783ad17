#include "grader/checks/ratio.h"
#include "grader/rubric/sections.h"

static gboolean peak_bytes(const Run *run, const void *settings G_GNUC_UNUSED, double *cost,
                           GError **error G_GNUC_UNUSED)
{
    *cost = (double)run->job->report.peak_bytes;
    return TRUE;
}

static json_t *measure(Project *submission, const void *settings, GError **error)
{
    return ratio_measure_match(submission, settings, peak_bytes, error);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const Match *match = data;
    RatioSummary summary = ratio_score(&match->rule, evidence, "saving", verdict);
    g_autofree char *opponent = opponent_describe(&match->against);
    verdict_set(verdict, verdict->share, "Peak memory is %sx smaller than that of %s%s",
                summary.amount, opponent, summary.certainty);
    ratio_hint(&match->rule, "x", "Look for copies of the data, and for wider types than it needs.",
               verdict);
}

const CheckKind memory_check = {
    .schema =
        {
            .key = "memory",
            .fields = (const Field[]){MATCH_FIELDS, {0}},
            .size = sizeof(Match),
            .defaults = &(const Match){.rule = RATIO_DEFAULTS},
            .finish = ratio_check_rule,
        },
    .measure = measure,
    .score = score,
    .prepare = ratio_prepare_match,
    .wants_more = ratio_wants_more,
};
