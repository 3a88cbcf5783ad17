/* A run under a sanitizer or valgrind. The tool writes to files of its own and ends the program at
 * the first finding, so nothing that the program prints, closes or redirects bears on the result.
 */
#pragma once

#include "grader/lab/lab.h"

typedef enum { TOOL_ASAN, TOOL_UBSAN, TOOL_VALGRIND, TOOL_TSAN } Tool;

typedef struct {
    const Workload *workload;
    Tool tool;
} CleanSettings;

const char *clean_tool_name(Tool tool);

/* Sets the student's fault unless the tool ran to its end and found nothing. */
Run *clean_run(Project *project, const CleanSettings *settings, GError **error);

/* The same build for the newest CPU whose instructions valgrind knows. */
const BuildSpec *clean_build_for_valgrind(Project *project, const BuildSpec *spec);
