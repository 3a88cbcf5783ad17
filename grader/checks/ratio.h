/* What the checks share that score a ratio between two programs on a curve. */
#pragma once

#include "grader/checks/check.h"
#include "grader/rubric/curve.h"
#include "grader/timing/pairs.h"

typedef struct {
    Curve curve;
    double cap; /* 0 for the curve's top */
    double budget;
    double precision;   /* the spread of shares at which a score is settled */
    unsigned min_pairs; /* 0 for as many as an interval needs */
    gboolean leaderboard;
} RatioRule;

#define RATIO_DEFAULTS \
    { \
        .budget = 30, .precision = 0.02 \
    }
#define RATIO_FIELDS(Type) \
    {"curve", read_curve, offsetof(Type, rule.curve), REQUIRED}, \
        {"cap", read_amount, offsetof(Type, rule.cap), OPTIONAL}, \
        {"budget", read_seconds, offsetof(Type, rule.budget), OPTIONAL}, \
        {"precision", read_amount, offsetof(Type, rule.precision), OPTIONAL}, \
        {"min_pairs", read_count, offsetof(Type, rule.min_pairs), OPTIONAL}, \
    { \
        "leaderboard", read_flag, offsetof(Type, rule.leaderboard), OPTIONAL \
    }

typedef enum { TREE_STARTER, TREE_SOLUTION, TREE_SUBMISSION } TreeName;

typedef struct {
    TreeName tree;
    const BuildSpec *build;   /* NULL for the workload's own */
    const Workload *workload; /* NULL for the submission's */
} Opponent;

FieldReader read_opponent;

/* "the starter". The caller frees it. */
char *opponent_describe(const Opponent *opponent);

/* What a run costs, where that is not its time. */
typedef gboolean CostReader(const Run *run, const void *settings, double *cost, GError **error);

typedef struct {
    Project *projects[2]; /* by side */
    Workload workloads[2];
    double factor;   /* turns the measured ratio into the one that is scored */
    double patience; /* how many times the time limit a reference gets; set when measuring */
    CostReader *cost;
    const void *settings;
} Duel;

/* One duel per workload. The caller owns the array. */
GArray *ratio_duels(Project *submission, const Workload *const *workloads,
                    const Opponent *opponent);

/* Evidence: {"series": [{"workload", "cores", "factor", "pairs"}]}. */
json_t *ratio_measure(const RatioRule *rule, const GArray *duels, GError **error);

typedef struct {
    Estimate estimate;
    char amount[48];     /* "at least 5.20" */
    char certainty[160]; /* " (95% interval 3.11 to 3.18, 7 pairs)" */
} RatioSummary;

/* Sets the verdict's share and its data, where the ratio goes under `key`. */
RatioSummary ratio_score(const RatioRule *rule, const json_t *evidence, const char *key,
                         Verdict *verdict);

FieldReader ratio_check_rule; /* for a schema's `finish`, where the rule is the first member */

#define RATIO_ALPHA 0.05

double ratio_cap(const RatioRule *rule);
gboolean ratio_is_settled(const RatioRule *rule, const json_t *evidence);
