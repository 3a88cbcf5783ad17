#include "grader/checks/ratio.h"
#include "grader/rubric/sections.h"

typedef struct {
    RatioRule rule;
    const Workload **workload;
    Opponent against;
} SpeedSettings;

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const SpeedSettings *settings = data;
    g_autoptr(GArray) duels = ratio_duels(submission, settings->workload, &settings->against);
    return ratio_measure(&settings->rule, duels, error);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const SpeedSettings *settings = data;
    RatioSummary summary = ratio_score(&settings->rule, evidence, "speedup", verdict);
    g_autofree char *opponent = opponent_describe(&settings->against);
    unsigned cores = settings->workload[0]->cores;
    summary.amount[0] = g_ascii_toupper(summary.amount[0]);
    g_autofree char *where = settings->workload[1]
                                 ? g_strdup("as a capped mean over the workloads")
                                 : g_strdup_printf("on %u core%s", cores, cores == 1 ? "" : "s");
    verdict_set(verdict, verdict->share, "%sx %s %s, %s%s", summary.amount,
                summary.estimate.value >= 1.05 ? "faster than" : "the speed of", opponent, where,
                summary.certainty);
    if (verdict->share < 1)
        verdict_hint(
            verdict, "%gx earns full marks%s. Profile again, and work on the hottest function.",
            curve_top(&settings->rule.curve), settings->workload[1] ? " on each workload" : "");
}

const CheckKind speed_check = {
    .schema =
        {
            .key = "speed",
            .fields =
                (const Field[]){
                    FIELD(SpeedSettings, workload, read_workload_names, REQUIRED),
                    FIELD(SpeedSettings, against, read_opponent, OPTIONAL),
                    RATIO_FIELDS(SpeedSettings),
                    {0},
                },
            .size = sizeof(SpeedSettings),
            .defaults = &(const SpeedSettings){.rule = RATIO_DEFAULTS},
            .finish = ratio_check_rule,
        },
    .measure = measure,
    .score = score,
};
