/*
 * Grades a class into a folder:
 *
 *   grades.csv, index.html, gradebook.csv, results/ID.json and .html   written anew by each run
 *   overrides.csv   the TAs' own
 *   .perfgrade/     evidence/, the store, and last/, each submission's last sound result
 */
#pragma once

#include "grader/measure/grade.h"

typedef struct {
    const char *export;
    const char *folder;
    const char *gradebook; /* may be NULL, as may the next */
    const char *assignment;
    gboolean on_slurm;
    Words sbatch_options;
    GradeRequest request; /* what all submissions have in common */
    const char *from;     /* the kind of export; may be NULL */
} BatchRequest;

/* Returns {"students", "measured", "provisional", "errors"}, all counts. */
json_t *batch_grade(const Rubric *rubric, const BatchRequest *request, GError **error);
