/* Gradescope's submission_metadata.json, and the policies that depend on it. Pure. */
#pragma once

#include "grader/base/json.h"
#include "grader/rubric/rubric.h"

/* {"submitted", "due"} in Unix seconds, with the latest extension of any member; 0 if unknown. */
json_t *metadata_dates(const json_t *metadata);

/* If the submission is over the limit, the results to post in place of grading it; else NULL. */
json_t *metadata_enforce_limit(const RateLimit *limit, const json_t *metadata);

/* Sets `extra_data`: the dates, and the submissions that a rate limit is not to count. Gradescope
 * passes on only the latest results, so each hands the whole list on to the next. */
void metadata_stamp(json_t *results, const json_t *metadata, gboolean counts);
