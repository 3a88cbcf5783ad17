#include "grader/checks/ratio.h"
#include "grader/rubric/sections.h"

static json_t *measure(Project *submission, const void *settings, GError **error)
{
    return ratio_measure_match(submission, settings, NULL, error);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const Match *settings = data;
    RatioSummary summary = ratio_score(&settings->rule, evidence, "speedup", verdict);
    g_autofree char *opponent = opponent_describe(&settings->against);
    unsigned cores = settings->workload[0]->cores;
    summary.amount[0] = g_ascii_toupper(summary.amount[0]);
    g_autofree char *where = settings->workload[1]
                                 ? g_strdup("as a capped mean over the workloads")
                                 : g_strdup_printf("on %u core%s", cores, cores == 1 ? "" : "s");
    verdict_set(verdict, verdict->share, "%sx %s %s, %s%s", summary.amount,
                summary.value >= 1.05 ? "faster than" : "the speed of", opponent, where,
                summary.certainty);
    ratio_hint(&settings->rule, settings->workload[1] ? "x on each workload" : "x",
               "Profile again, and work on the hottest function.", verdict);
}

const CheckKind speed_check = {
    .schema =
        {
            .key = "speed",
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
