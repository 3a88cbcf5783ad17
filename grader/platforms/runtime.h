/* What grading on any platform needs: a deadline, partial results, dates and the rate limit. */
#pragma once

#include "grader/score/result.h"

/* An earlier submission of the same student. */
typedef struct {
    gint64 time;
    gboolean counts; /* it was graded, and met no error */
} Attempt;

/* One grading, as a platform's own file describes it. */
typedef struct {
    const char *root; /* all of it is hidden from student code */
    const char *lab;
    const char *submission;
    double seconds; /* the platform's time-out; 0 for the rubric's `time_limit` */
    Dates dates;
    const GArray *attempts;
    /* Each replaces what the platform will read. A NULL result says that grading failed. */
    gboolean (*post)(const void *data, const Result *result, GError **error);
    gboolean (*refuse)(const void *data, const char *message, gboolean conceals_total,
                       GError **error);
    const void *data;
} Platform;

/* Leaves something posted whatever happens, unless nothing can be posted at all. */
gboolean runtime_grade(const Platform *platform, GError **error);

/* Does all that is the same for every student, and fails if the lab cannot be graded. */
gboolean runtime_prepare(const Platform *platform, GError **error);

/* The seconds from `now` until a submission would be graded again; 0 if it is within the limit. */
gint64 runtime_rate_limit_wait(const RateLimit *limit, const GArray *attempts, gint64 now);
