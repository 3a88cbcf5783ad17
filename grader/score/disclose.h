/* The one place that knows what a student may see. All that is not listed here is withheld. */
#pragma once

#include "grader/score/result.h"

typedef enum {
    AUDIENCE_PLATFORM, /* a student, through a platform that conceals each check as it is told to */
    AUDIENCE_STUDENT,  /* a student, once grades are published */
} Audience;

/* The caller owns the copy. */
Result *disclose(const Result *result, Audience audience);

/* What of a check goes into a handout. `entry` is its part of the rubric, and is changed to that.
 */
Publicity disclose_check(const Check *check, json_t *entry);

/* Whether a workload goes into a handout for the sake of this check. */
gboolean disclose_is_public(const Check *check, const Workload *workload);

/* Leaves only what is public in such a workload's part of the rubric. */
void disclose_workload(const Workload *workload, json_t *entry);
