/* How much faster one trusted command is than another, by the grader's own method. */
#pragma once

#include "grader/timing/series.h"

typedef struct {
    const char *commands[2]; /* by side, as a user types them */
    double budget;           /* 0 for the default, which never cuts the interval short */
    unsigned cores;          /* 0 to find out whether the commands work in parallel */
} CompareRequest;

typedef struct {
    unsigned cores;
    gboolean settled;
    gboolean same_output;
} CompareResult;

/* Returns a list of one series, which the caller owns. A command that fails is the student's fault.
 */
GPtrArray *compare_commands(const CompareRequest *request, CompareResult *result, GError **error);
