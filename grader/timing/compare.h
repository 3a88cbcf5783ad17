/* How much faster one trusted command is than another, by the grader's own method. */
#pragma once

#include "grader/base/json.h"

typedef struct {
    const char *commands[2]; /* by side, as a user types them */
    double budget;           /* 0 for the default, which never cuts the interval short */
    unsigned cores;          /* 0 to find out whether the commands work in parallel */
} CompareRequest;

/* A speed check's `data`, with "cores", "seconds" (the median of each) and "same_output". A
 * command that fails is the student's fault. The caller owns the result. */
json_t *compare_commands(const CompareRequest *request, GError **error);
