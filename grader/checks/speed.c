#include "grader/checks/ratio.h"

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const ComparisonSettings *settings = data;
    RatioSummary summary = ratio_score(&settings->rule, evidence, "speedup", verdict);
    g_autofree char *reference = reference_describe(&settings->against);
    verdict->ratio.is_speedup = TRUE;
    unsigned cores = settings->workload[0]->cores;
    summary.amount[0] = g_ascii_toupper(summary.amount[0]);
    g_autofree char *where = settings->workload[1]
                                 ? g_strdup("as a capped mean over the workloads")
                                 : g_strdup_printf("on %u core%s", cores, cores == 1 ? "" : "s");
    verdict_set(verdict, verdict->share, "%sx %s %s, %s%s", summary.amount,
                summary.value >= 1.05 ? "faster than" : "the speed of", reference, where,
                summary.certainty);
    ratio_hint(&settings->rule, settings->workload[1] ? "x on each workload" : "x",
               "Profile again, and work on the hottest function.", verdict);
}

static const ComparisonSettings defaults = {.rule = RATIO_DEFAULTS};

const CheckKind speed_check = COMPARISON_KIND("speed", defaults, ratio_check_rule, score, {0});
