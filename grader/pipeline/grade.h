/* The one pipeline behind every command: measure into evidence, then score. */
#pragma once

#include "grader/checks/check.h"

Rubric *grade_load_rubric(const char *path, GError **error);

typedef struct {
    const char *submission;
    gboolean own_code; /* a student's check of their own work, which needs no boundary */
} GradeRequest;

/* Evidence: {"checks": {ID: what its kind measured, or a fault}, "notes", "host", "sandbox"}, with
 * "fault": {...} in place of the checks if the submission could not be opened. Fails only where
 * grading must not start. The caller owns it. */
json_t *grade_measure(Lab *lab, const GradeRequest *request, GError **error);
