/* A submission's grade. Only score_evidence makes one, and nothing changes it afterwards. */
#pragma once

#include "grader/checks/check.h"
#include "grader/score/adjustments.h"

typedef enum {
    CHECK_PASSED,
    CHECK_PARTIAL,
    CHECK_FAILED,
    CHECK_SKIPPED,
    CHECK_PENDING,
    CHECK_ERROR
} CheckStatus;
extern const char *const check_status_names[];

typedef struct {
    const Check *check;
    CheckStatus status;
    double score;
    gboolean overridden;
    gboolean closed_by_hand; /* a person failed it, or a check that it needs */
    const Check *cause; /* the check whose failure or error kept it from being graded; or NULL */
    Verdict verdict;
} CheckResult;

/* As grades.csv has it. */
typedef enum {
    GRADE_FINAL,
    GRADE_PROVISIONAL,
    GRADE_REJECTED,
    GRADE_MISSING,
    GRADE_KEPT,
    GRADE_RATE_LIMITED
} GradeStatus;
extern const char *const grade_status_names[];

typedef struct {
    const Rubric *rubric;
    GradeStatus status;
    double score;
    double max_score;
    gboolean has_error;   /* some check is one */
    gboolean is_kept;     /* it rests on outdated facts, since measuring again met an error */
    gboolean is_rejected; /* there was no usable submission, and nobody gave it points */
    gboolean overridden;
    gboolean has_total_by_hand;
    gboolean
        conceals_total;  /* set by `disclose`, since the total would tell of a concealed check */
    CheckResult *checks; /* in the rubric's order */
    guint count;
    json_t *notes; /* an array of texts */
    char *problem; /* one line on why it was rejected or met an error, or "" */
    Dates dates;
    int late_days;
    double late_penalty; /* `score` already allows for it */
    json_t *machine;     /* as in a Fact; NULL if nothing was run */
    char *sources;       /* a digest of the code that the student changed, or "" */
} Result;

void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/* Whether a check has no score yet: it is pending or met an error. */
gboolean check_result_is_open(const CheckResult *check);

/* Whether it is pending or met an error, and is more than a bonus that only a batch can add. */
gboolean check_result_is_provisional(const CheckResult *check);

/* Whether a check lacks points that it asks for, and that no person is yet to give. */
gboolean check_result_falls_short(const CheckResult *check);

#define RESULT_EACH(item, result) \
    for (const CheckResult *item = (result)->checks; item < (result)->checks + (result)->count; \
         item++)
