/* Series and estimates as they are stored and printed. The caller owns what is returned. */
#pragma once

#include "grader/base/json.h"
#include "grader/timing/series.h"

/* Any JSON will do: what is absent or mistyped reads as nothing. It borrows `stored`'s names. */
GPtrArray *series_from_json(const json_t *stored);
json_t *series_to_json(const GPtrArray *all);

/* {key, "low", "high", "pairs", "settled", "at_least"}; a missing bound is null. */
json_t *series_describe(Estimate estimate, const char *key, gboolean settled);

/* That object in words: "95% interval 3.11 to 3.18, 7 pairs". */
char *series_certainty(const json_t *described);
