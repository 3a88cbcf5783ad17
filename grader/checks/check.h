/* A kind of check measures, which gives evidence, and scores, which is pure. */
#pragma once

#include "grader/lab/lab.h"

/* What a check measured against a reference, where more is better. */
typedef struct {
    gboolean is_measured;
    gboolean is_speedup;
    gboolean at_least;
    gboolean unsettled;
    double value;
    double whole;            /* with no cap on any workload; 0 if that is `value` */
    double whole_high;       /* the top of its interval */
    double figure;           /* the submission's own: its seconds, its bytes, or what it printed */
    gboolean is_unchecked;   /* a printed figure that the grader's clock cannot confirm */
    double lowest;           /* of its workloads */
    double seconds;          /* of a speedup's runs, as a mean over its workloads */
    double solution_seconds; /* likewise; 0 if the solution was not timed */
    double leaderboard;      /* 0 if it is not posted */
} Ratio;

double ratio_whole(const Ratio *ratio);

typedef struct {
    double share; /* of the check's points */
    gboolean pending;
    gboolean awaits_class;   /* it is pending until a batch, and not for a person */
    gboolean is_staff_fault; /* so its texts are not for students */
    char *message;
    char *hint;                 /* may be NULL, as may the next three */
    json_t *data;               /* the result's `data`, as docs/commands.md has it */
    char *to_read;              /* the student's words, for whoever grades it by hand */
    const char *profile_digest; /* lies in `data` */
    Ratio ratio;
} Verdict;

/* The cheapest are measured first, so that a student hears of them at once. */
typedef enum { COST_NONE, COST_READING, COST_RUNNING, COST_TIMING } Cost;

typedef enum { PUBLIC_WHOLE, PUBLIC_IN_PART, PUBLIC_NOT } Publicity;

/* What `verify` should try against a kind of check. */
typedef enum {
    SHORTCUT_ANSWERS = 1 << 0, /* printing stored answers or zeros, or swapping the harness */
    SHORTCUT_SLEEP = 1 << 1,   /* sleeping on the fewest cores, where its runs differ in those */
    SHORTCUT_FIGURE = 1 << 2,  /* rewriting the line that its `figure` matches */
} Shortcuts;

typedef struct {
    Schema schema;
    /* Returns the facts, or fails: the student's fault earns nothing, any other is an error. */
    json_t *(*measure)(Project *submission, const void *settings, GError **error);
    /* Starts from an empty verdict. */
    void (*score)(const void *settings, const json_t *evidence, Verdict *verdict);
    Cost cost;
    gboolean ignores_output; /* of the workloads that it runs */
    gboolean proves_output;  /* a leaderboard takes only work that passes it */
    unsigned shortcuts;      /* any of Shortcuts */
    /* The rest may be NULL. Globs for the files that it reads, which no build depends on. */
    Words (*reads)(const void *settings);
    /* The counts of cores that it runs its workload on, as unsigned, if not the workload's own. */
    const GArray *(*core_counts)(const void *settings);
    /* Whether evidence that was measured for other scoring settings leaves the score open. */
    gboolean (*wants_more)(const void *settings, const json_t *evidence);
    /* Does ahead of time what it needs beyond its workloads' inputs and expected outputs. */
    gboolean (*prepare)(Lab *lab, const void *settings, GError **error);
    /* Takes what would give an answer away out of its settings, for a handout. Without this, it
     * stays out of handouts. */
    Publicity (*make_public)(json_t *settings);
    /* Whether the starter is the reference on its own workloads, and so is meant to be right. */
    gboolean (*runs_starter)(const void *settings);
    /* The pattern whose first group is the printed figure that it scores. */
    const GRegex *(*figure)(const void *settings, gboolean *higher_is_better);
    /* The check whose ratio it holds against the class's best. In a batch, the next then takes the
     * place of `score`; `best` is 0 if nobody has a sound result. */
    const Check *(*ranked_check)(const void *settings);
    void (*score_in_class)(const void *settings, const Ratio *own, double best, Verdict *verdict);
} CheckKind;

extern const Schema *const check_kinds[];

/* Stands in a handout for a check that is not public. */
extern const CheckKind grader_only_check;

/* Loads a rubric, with every kind of build and check. */
Rubric *check_load_rubric(const char *path, GError **error);

const CheckKind *check_kind_of(const Check *check);

/* Whether its verdict has a Ratio. */
gboolean check_is_measure(const Check *check);

/* For a kind whose settings give nothing away. */
Publicity check_is_all_public(json_t *settings);

/* Each of these replaces what the verdict held. */
void verdict_set(Verdict *verdict, double share, const char *format, ...) G_GNUC_PRINTF(3, 4);
void verdict_hint(Verdict *verdict, const char *format, ...) G_GNUC_PRINTF(2, 3);
void verdict_set_fault(Verdict *verdict, const GError *error);

void verdict_clear(Verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)
