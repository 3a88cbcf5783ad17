/* Another check's measure, as a share of the best in the class. */
#include "grader/checks/ratio.h"

#include <math.h>

typedef struct {
    RatioRule rule;
    Check *check;
} BestSettings;

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    BestSettings *settings = target;
    Check *ranked = settings->check;
    if (!check_is_measure(ranked))
        return node_fault(node_get(node, "check"), error,
                          "`%s` measures nothing; name a check such as `speed`", ranked->id);
    if (!ratio_check_rule(rubric, node, target, error))
        return FALSE;
    if (curve_top(&settings->rule.curve) > 1)
        return node_fault(node, error,
                          "the class's best has a ratio of 1, so nobody could reach %g",
                          curve_top(&settings->rule.curve));
    if (check_kind_of(ranked)->wants_more == ratio_wants_more)
        ((RatioRule *)ranked->kind.settings)->is_ranked = TRUE;
    g_ptr_array_add(rubric->being_read->needed, ranked);
    /* So that it waits its turn among the timings. */
    g_ptr_array_extend(rubric->being_read->builds, ranked->builds, NULL, NULL);
    return TRUE;
}

static gboolean read_earlier_check(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_reference(node, rubric->checks, "earlier check", target, error);
}

static json_t *measure(Project *submission G_GNUC_UNUSED, const void *settings G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED)
{
    return json_object();
}

static void score(const void *settings G_GNUC_UNUSED, const json_t *evidence G_GNUC_UNUSED,
                  Verdict *verdict)
{
    verdict->pending = verdict->awaits_class = TRUE;
    verdict_set(verdict, 0, "These points are given once the whole class is graded");
}

static const Check *ranked_check(const void *settings)
{
    return ((const BestSettings *)settings)->check;
}

static void score_in_class(const void *data, const Ratio *own, double best, Verdict *verdict)
{
    const BestSettings *settings = data;
    if (!own->is_measured || best <= 0) {
        verdict->pending = TRUE;
        verdict_set(verdict, 0, "The course staff will grade this, since \"%s\" has no %s",
                    settings->check->name, own->is_measured ? "best result" : "figure to compare");
        return;
    }
    double ratio = fmin(ratio_whole(own) / best, 1);
    double share = ratio_share(
        &settings->rule, (Estimate){.value = ratio, .high = fmax(ratio, own->whole_high / best)});
    verdict->data = json_pack("{sf}", "ratio", ratio);
    verdict_set(verdict, share, "In \"%s\", this reaches %.0f%% of the class's best",
                settings->check->name, floor(100 * ratio));
    if (share < 1)
        verdict_hint(verdict, "%g%% earns all of these points.",
                     100 * curve_top(&settings->rule.curve));
}

const CheckKind class_best_check = {
    .schema =
        {
            .key = "class_best",
            .fields =
                (const Field[]){
                    FIELD(BestSettings, check, read_earlier_check, REQUIRED | SCORING),
                    RATIO_CURVE_FIELDS,
                    {0},
                },
            .size = sizeof(BestSettings),
            .finish = check_settings,
        },
    .measure = measure,
    .score = score,
    .cost = COST_TIMING,
    .ranked_check = ranked_check,
    .score_in_class = score_in_class,
};
