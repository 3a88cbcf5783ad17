/* A checked rubric. It owns everything that it points to, and does not change once loaded. */
#pragma once

#include "grader/rubric/values.h"

typedef struct {
    double seconds;
    guint64 memory;
    unsigned processes; /* threads count too */
    guint64 disk;
    guint64 output;
    guint64 stack; /* 0, for perfgrade's own jobs, keeps the limits of its shell */
} Limits;

typedef struct {
    const char *name;
    Variant system;
    const char *dir;
    Words protect;
    Words take;
    Words env;
    Limits limits;
    const Node *node;
    const char *cpu; /* in place of `native`; set only in a copy that is made for valgrind */
} BuildSpec;

typedef struct {
    unsigned rows; /* both are 0 if not given */
    unsigned columns;
} Shape;

typedef enum { TIMED_PROGRAM, TIMED_REGION } Timed;

typedef struct {
    Words from; /* "stdout", "stderr" or file names */
    GRegex *keep;
    GRegex *ignore;
    GRegex **require;
    GRegex **forbid;
    double tolerance;
    double absolute_tolerance;
    gboolean unordered;
    gboolean patterns_only;
    Words checker;
    const char *type; /* of a binary output's elements, such as "f64"; NULL for text */
    Shape shape;
} OutputRules;

typedef struct {
    Words run;
    const char *dir;
} Generator;

typedef struct {
    const char *standard_output; /* NULL to ask the reference */
    const char *folder;          /* holds the outputs as CORES/0, CORES/1 and so on; may be NULL */
    guint8 statuses[256];        /* which exit statuses are right */
} Expectation;

typedef struct {
    const char *name;
    const BuildSpec *build;
    Generator generate;
    Words args;
    Words under;
    Words env;
    const char *standard_input;
    unsigned cores;
    unsigned ranks;             /* as written: see mpi_ranks */
    gboolean has_rank_per_core; /* also when a check changes `cores` */
    gboolean processes;
    gboolean hidden;
    Timed timed;
    unsigned calls; /* of the region, in each run */
    Limits limits;
    Expectation expect;
    OutputRules compare;
    const Node *node;
} Workload;

typedef enum { VISIBLE, HIDDEN, AFTER_DUE_DATE, AFTER_PUBLISHED } Visibility;
extern const char *const visibility_names[];

typedef struct Check Check;
struct Check {
    const char *id;
    const char *name;
    double points;
    gboolean extra_credit;
    Visibility visibility;
    Visibility disclosure; /* the strictest of its own and its needs', since it tells of those */
    gboolean needs_target; /* it has a fixed time, which holds on that machine only */
    Words needs;
    GPtrArray *needed; /* the Check entries that those name */
    guint index;       /* in the rubric's list */
    Variant kind;
    GPtrArray *builds;    /* the BuildSpec and the */
    GPtrArray *workloads; /* Workload entries that its settings name */
    const Node *node;
};

/* The machine that programs must run on. What is not given is not required. */
typedef struct {
    const char *architecture;
    GRegex *cpu;
    Words flags;
    unsigned cores;
    const char *ssh;
    const char *host_key;
    const char *key; /* absolute, as is the next */
    const char *ssh_config;
} Target;

typedef struct {
    double per_day; /* the share of the score; 0 for no penalty */
    double grace;
    double most;
} LatePolicy;

typedef struct {
    unsigned submissions; /* 0 for no limit */
    double per;
} RateLimit;

/* A file or folder that the rubric names, which a copy of the lab must bring along. */
typedef struct {
    const Node *node;
    const char *path;
} Attachment;

/* The kinds of build and check, which later layers define. Each list ends with NULL. */
typedef struct {
    const Schema *const *build_systems;
    const Schema *const *check_kinds;
} Vocabulary;

typedef struct {
    void *thing;
    GDestroyNotify destroy;
} RubricPart;

struct Rubric {
    const char *file; /* absolute, as are the folders */
    const char *folder;
    const char *name;
    const char *starter;
    const char *solution; /* may be NULL */
    const char *rust;     /* a version, or NULL */
    Words packages;
    Target target;
    LatePolicy late;
    RateLimit rate_limit;
    GArray *attachments;
    Check *being_read;
    double time_limit; /* for one whole grading */
    OutputRules compare;
    GPtrArray *builds;    /* BuildSpec */
    GPtrArray *workloads; /* Workload */
    GPtrArray *checks;    /* Check */
    const Node *node;
    Vocabulary vocabulary;
    GArray *parts;
};

/* `path` is a file, or a folder that holds rubric.yaml. */
Rubric *rubric_load(const char *path, Vocabulary vocabulary, GError **error);

/* Reads `text` as if it were the content of `file`. */
Rubric *rubric_parse(const char *file, const char *text, Vocabulary vocabulary, GError **error);

void rubric_free(Rubric *rubric);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rubric, rubric_free)

const Check *rubric_find_check(const Rubric *rubric, const char *id);
