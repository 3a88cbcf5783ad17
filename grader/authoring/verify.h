/* Proves a rubric before its release. */
#pragma once

#include "grader/lab/lab.h"

/* {"findings"}, as findings.h has them. Fails only where grading must not start. */
json_t *verify_lab(const Rubric *rubric, GError **error);
