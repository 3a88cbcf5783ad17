/* What the checks share that score a ratio between two programs on a curve. */
#pragma once

#include "grader/checks/check.h"
#include "grader/rubric/curve.h"
#include "grader/rubric/sections.h"
#include "grader/timing/series_json.h"

/* The time limit is meant for the faster program. A reference gets this many times as long. */
enum { REFERENCE_PATIENCE = 10 };

/* The first member of such a check's settings. */
typedef struct {
    Curve curve;
    double cap; /* 0 for the curve's top */
    double budget;
    double precision;   /* the spread of shares at which a score is settled */
    unsigned min_pairs; /* 0 for as many as an interval needs */
    gboolean leaderboard;
    gboolean is_ranked;     /* within the class, so the ratio matters past the curve's top too */
    gboolean is_time_boxed; /* a run's length says nothing of the figure that it prints */
} RatioRule;

/* Versions of clang-format disagree here. */
// clang-format off
#define RATIO_DEFAULTS {.budget = 30, .precision = 0.02}
// clang-format on
/* These alone serve an exact figure, which curve_share scores. */
#define RATIO_CURVE_FIELDS \
    FIELD(RatioRule, curve, read_curve, SCORING), \
        {"steps", read_steps, offsetof(RatioRule, curve), SCORING}, \
    { \
        "linear", read_linear, offsetof(RatioRule, curve), SCORING \
    }
#define RATIO_FIELDS \
    RATIO_CURVE_FIELDS, FIELD(RatioRule, cap, read_amount, SCORING), \
        FIELD(RatioRule, budget, read_seconds, SCORING), \
        FIELD(RatioRule, precision, read_amount, SCORING), \
        FIELD(RatioRule, min_pairs, read_count, OPTIONAL), \
        FIELD(RatioRule, leaderboard, read_flag, OPTIONAL)

FieldReader ratio_check_rule; /* for a schema's `finish` */

typedef enum { TREE_STARTER, TREE_SOLUTION, TREE_SUBMISSION, TREE_NONE } TreeName;

typedef struct {
    TreeName tree;
    const BuildSpec *build;   /* NULL for the workload's own */
    const Workload *workload; /* NULL for the submission's */
    const Node *target;       /* with TREE_NONE: the fixed target, which is all that is set */
    double figure;            /* its value, once reference_read_target has read it */
} Reference;

FieldReader read_against;

/* For a schema's `finish`. If `against` is a fixed target, reads it as a double with `read`, which
 * knows the kind's units. A target that `is_time` needs the rubric to name its machine. */
gboolean reference_read_target(Rubric *rubric, Reference *reference, FieldReader *read,
                               gboolean is_time, GError **error);

/* "the starter", or "the target of 2s". The caller frees it. */
char *reference_describe(const Reference *reference);

/* What a run costs, where that is not its time. */
typedef gboolean CostReader(const Run *run, const void *settings, double *cost, GError **error);

/* The settings, or the first member of them, of a check with one reference for all workloads. */
typedef struct {
    RatioRule rule;
    const Workload **workload;
    Reference against;
    CostReader *cost;    /* set by the kind's defaults; may be NULL */
    gboolean is_printed; /* the cost is the program's own word */
    gboolean is_rate;    /* the cost is the inverse of the figure */
} ComparisonSettings;

/* Most members of such a check's CheckKind. Its own fields come last, and end with {0}. */
// clang-format off
#define COMPARISON_KIND(name, initial, check, preparer, measurer, scorer, ...) \
    .schema = {.key = name, .size = sizeof(initial), .defaults = &(initial), .finish = check, \
               .fields = (const Field[]){ \
                   FIELD(ComparisonSettings, workload, read_workload_names, REQUIRED), \
                   FIELD(ComparisonSettings, against, read_against, OPTIONAL), \
                   RATIO_FIELDS, __VA_ARGS__}}, \
    .measure = measurer, .score = scorer, .prepare = preparer, \
    .cost = COST_TIMING, .wants_more = ratio_wants_more, .make_public = comparison_make_public, \
    .runs_starter = comparison_runs_starter
// clang-format on

/* The two sides of one series. */
typedef struct {
    Project *projects[2]; /* by side; no reference with a fixed target */
    double fixed_cost;    /* of that target */
    Workload workloads[2];
    double factor;    /* turns the measured ratio into the one that is scored */
    double growth;    /* of the work, from the reference's side to the other; 0 for none */
    CostReader *cost; /* may be NULL */
    gboolean is_printed;
    const void *settings;
    const void *origin; /* its place in the rubric, which is the same in every worker of a batch */
} Comparison;

/* The evidence has "series", one for each comparison, and "rule", the settings that it stopped
 * under. It goes on from the submission's `earlier` pairs. */
json_t *ratio_measure(const RatioRule *rule, GArray *comparisons, GError **error);
json_t *comparison_measure(Project *submission, const void *settings, GError **error);
gboolean comparison_prepare(Lab *lab, const void *settings, GError **error);
Publicity comparison_make_public(json_t *settings);
gboolean comparison_runs_starter(const void *settings);

gboolean ratio_wants_more(const void *rule, const json_t *evidence);
char *ratio_describe_rule(const RatioRule *rule);
double ratio_cap(const RatioRule *rule);
gboolean ratio_is_settled(const GPtrArray *all, const void *rule);

/* Whether it is settled, and also exact enough to be ranked if it is to be. */
gboolean ratio_has_enough(const GPtrArray *all, const void *rule);

/* Whether the pairs so far lie well within a level stretch of the curve. */
gboolean ratio_is_clear(const GPtrArray *all, const void *rule);

/* The share of the points. An estimate on a step's edge earns that step. */
double ratio_share(const RatioRule *rule, Estimate estimate);

typedef struct {
    double value;
    double median_cost;  /* of the submission, in the first series */
    char amount[48];     /* "at least 5.20" */
    char certainty[160]; /* " (95% interval 3.11 to 3.18, 7 pairs)" */
} RatioSummary;

/* Sets the verdict's share, ratio and data, where the ratio goes under `key`. */
RatioSummary ratio_score(const RatioRule *rule, const json_t *evidence, const char *key,
                         Verdict *verdict);

/* Comes last. Takes away the points for a ratio that is in doubt, and then returns FALSE.
 * Otherwise, below full marks, says what earns them and how. `unit` follows the number. */
gboolean ratio_conclude(const RatioRule *rule, const json_t *evidence, const char *unit,
                        const char *advice, Verdict *verdict);
