/* Compares binary outputs, as arrays of the rules' `type`. Pure. */
#pragma once

#include "grader/workload/difference.h"

/* NULL if they match. Each holds the outputs of `calls` calls, one after the other. */
Difference *elements_compare(const OutputRules *rules, unsigned calls, GBytes *actual,
                             GBytes *expected);

/* Why an expected output of this size does not fit the rules, or NULL. The caller frees it. */
char *elements_misfit(const OutputRules *rules, unsigned calls, size_t bytes);
