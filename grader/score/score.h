/* From evidence to a result. Pure: nothing here runs anything. */
#pragma once

#include "grader/checks/check.h"

/* The caller owns the result. */
json_t *score_evidence(const Rubric *rubric, const json_t *evidence);

/* Whether a check that `check` needs has failed, was skipped or met an error. */
gboolean score_is_blocked(const Rubric *rubric, const Check *check, const json_t *measured);

/* Sets a result's totals, status and late penalty from its checks and its "dates". */
void score_add_up(const Rubric *rubric, json_t *result);

/* "passed", "partial" or "failed". */
const char *score_status_for(double points, double max_points);

/* Whether some check could be measured, and has not been. */
gboolean score_awaits_evidence(const Rubric *rubric, const json_t *measured);
