/* Scores a check whose parts each earn an equal share. */
#pragma once

#include "grader/checks/check.h"

/* `verdict` holds the first failure, and gains the share and a summary above that. `failed` lists
 * the names of those of the `count` parts that failed, with "" for a hidden one. */
void shares_score(Verdict *verdict, const char *parts, double count, const json_t *failed);
