/* A shell command with which a student repeats one of the grader's runs. */
#pragma once

#include "grader/workload/run.h"

/* It starts in the lab's folder and works in a new one. NULL if the input is not the student's to
 * make or to see. The caller frees it. */
char *reproduce_command(const Run *run);
