/* What the checks share that score a ratio between two programs on a curve. */
#pragma once

#include "grader/checks/check.h"
#include "grader/rubric/curve.h"
#include "grader/timing/series.h"

/* The first member of such a check's settings. */
typedef struct {
    Curve curve;
    double cap; /* 0 for the curve's top */
    double budget;
    double precision;   /* the spread of shares at which a score is settled */
    unsigned min_pairs; /* 0 for as many as an interval needs */
    gboolean leaderboard;
} RatioRule;

/* Versions of clang-format disagree here. */
// clang-format off
#define RATIO_DEFAULTS {.budget = 30, .precision = 0.02}
// clang-format on
#define RATIO_FIELDS \
    FIELD(RatioRule, curve, read_curve, REQUIRED | SCORING), \
        FIELD(RatioRule, cap, read_amount, SCORING), \
        FIELD(RatioRule, budget, read_seconds, SCORING), \
        FIELD(RatioRule, precision, read_amount, SCORING), \
        FIELD(RatioRule, min_pairs, read_count, OPTIONAL), \
        FIELD(RatioRule, leaderboard, read_flag, OPTIONAL)

FieldReader ratio_check_rule; /* for a schema's `finish` */

typedef enum { TREE_STARTER, TREE_SOLUTION, TREE_SUBMISSION } TreeName;

typedef struct {
    TreeName tree;
    const BuildSpec *build;   /* NULL for the workload's own */
    const Workload *workload; /* NULL for the submission's */
} Opponent;

FieldReader read_opponent;

/* "the starter". The caller frees it. */
char *opponent_describe(const Opponent *opponent);

/* The settings, or the first member of them, of a check that faces one opponent on each workload.
 */
typedef struct {
    RatioRule rule;
    const Workload **workload;
    Opponent against;
} Match;

#define MATCH_FIELDS \
    FIELD(Match, workload, read_workload_names, REQUIRED), \
        FIELD(Match, against, read_opponent, OPTIONAL), RATIO_FIELDS

/* What a run costs, where that is not its time. */
typedef gboolean CostReader(const Run *run, const void *settings, double *cost, GError **error);

typedef struct {
    Project *projects[2]; /* by side */
    Workload workloads[2];
    double factor;    /* turns the measured ratio into the one that is scored */
    CostReader *cost; /* may be NULL */
    const void *settings;
    const void *origin; /* its place in the rubric, which is the same in every worker of a batch */
} Duel;

/* Evidence: {"series"}, as series.h has it, with the "workload" and "cores" of each, and "rule",
 * the settings that it stopped under. It goes on from the submission's `earlier` pairs. */
json_t *ratio_measure(const RatioRule *rule, GArray *duels, GError **error);
json_t *ratio_measure_match(Project *submission, const Match *match, CostReader *cost,
                            GError **error);

gboolean ratio_prepare_match(Lab *lab, const void *match, GError **error);
gboolean ratio_wants_more(const void *rule, const json_t *evidence);
char *ratio_describe_rule(const RatioRule *rule);
double ratio_cap(const RatioRule *rule);
gboolean ratio_is_settled(const json_t *all_series, const void *rule);

/* Whether the pairs so far lie well within a level stretch of the curve. */
gboolean ratio_is_clear(const json_t *all_series, const void *rule);

typedef struct {
    double value;
    char amount[48];     /* "at least 5.20" */
    char certainty[160]; /* " (95% interval 3.11 to 3.18, 7 pairs)" */
} RatioSummary;

/* Sets the verdict's share and its data, where the ratio goes under `key`. */
RatioSummary ratio_score(const RatioRule *rule, const json_t *evidence, const char *key,
                         Verdict *verdict);

/* Below full marks, says what earns them and how. `unit` follows the number. */
void ratio_hint(const RatioRule *rule, const char *unit, const char *advice, Verdict *verdict);
