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
} CheckKind;

extern const Schema *const check_kinds[];

const CheckKind *check_kind_of(const Check *check);

/* Each of these replaces what the verdict held. */
void verdict_set(Verdict *verdict, double share, const char *format, ...) G_GNUC_PRINTF(3, 4);
void verdict_hint(Verdict *verdict, const char *format, ...) G_GNUC_PRINTF(2, 3);

void verdict_clear(Verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)
