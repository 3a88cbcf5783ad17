/* A kind of check measures, which gives evidence, and scores, which is pure. */
#pragma once

#include "grader/lab/lab.h"

typedef struct {
    double share; /* of the check's points */
    gboolean pending;
    char *message;
    char *hint;   /* may be NULL */
    json_t *data; /* may be NULL */
} Verdict;

typedef struct {
    Schema schema;
    /* Returns the evidence, or fails: the student's fault earns nothing, any other is an error. */
    json_t *(*measure)(Project *submission, const void *settings, GError **error);
    /* Starts from an empty verdict. */
    void (*score)(const void *settings, const json_t *evidence, Verdict *verdict);
    gboolean ignores_output; /* of the workloads that it runs */
    /* The rest may be NULL. Globs for the files that it reads, which no build depends on. */
    Words (*reads)(const void *settings);
    /* The counts of cores that it runs its workload on, as unsigned, if not the workload's own. */
    const GArray *(*core_counts)(const void *settings);
    /* Whether evidence that was measured for other scoring settings leaves the score open. */
    gboolean (*wants_more)(const void *settings, const json_t *evidence);
    /* Does ahead of time what it needs beyond its workloads' inputs and expected outputs. */
    gboolean (*prepare)(Lab *lab, const void *settings, GError **error);
} CheckKind;

extern const Schema *const check_kinds[];

const CheckKind *check_kind_of(const Check *check);

/* Each of these replaces what the verdict held. */
void verdict_set(Verdict *verdict, double share, const char *format, ...) G_GNUC_PRINTF(3, 4);
void verdict_hint(Verdict *verdict, const char *format, ...) G_GNUC_PRINTF(2, 3);

void verdict_clear(Verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)
