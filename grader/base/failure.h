/* What went wrong with a student's work, as facts. They become sentences only when they are shown.
 */
#pragma once

#include <glib.h>

typedef enum {
    CAUSE_MISSING_FILE,
    CAUSE_BUILD_FAILED,
    CAUSE_COMPILE_ERROR,
    CAUSE_BUILD_OVER_LIMIT,
    CAUSE_NO_ARTIFACT,
    CAUSE_HARNESS_REPLACED,
    CAUSE_CRASH,
    CAUSE_OVER_TIME,
    CAUSE_OVER_MEMORY,
    CAUSE_OVER_PROCESSES,
    CAUSE_OVER_DISK,
    CAUSE_OVER_OUTPUT,
    CAUSE_NO_OUTPUT_FILE,
    CAUSE_WRONG_OUTPUT,
    CAUSE_TOOL_FINDING,
    CAUSE_OUT_OF_TIME,
    CAUSE_TOOL_UNFINISHED,
    CAUSE_TOOL_SWITCHED_OFF,
    CAUSE_NOT_COUNTED,
    CAUSE_FUNCTION_NOT_CALLED,
    CAUSE_RANK_FAILED,
    CAUSE_RANKS_OVER_TIME,
    CAUSE_TEST_FAILED,
    CAUSE_TESTS_CHANGED,
    CAUSE_BROKE_REGION,
    CAUSES,
} Cause;

/* Any text may be NULL. */
typedef struct {
    Cause cause;
    const char *subject; /* the build, file or tool concerned */
    const char *detail;
    const char *quote; /* lines of a log or an output */
    const char *log;   /* all that a build printed */
    const char *workload;
    const char *arguments;
    const char *command;   /* that repeats the run */
    gboolean hidden;       /* the workload is */
    gboolean is_transient; /* the host may have caused it, so it counts only if it repeats */
} Failure;

const char *failure_cause_name(Cause cause);

/* What was seen, and where. The caller frees it. */
char *failure_describe(const Failure *failure);

/* What to do next, less the command; may be NULL. */
const char *failure_advice(const Failure *failure);
