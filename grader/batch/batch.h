/*
 * Grades a class into a folder:
 *
 *   grades.csv, index.html, gradebook.csv, results/ID.json and .html   written anew by each run
 *   overrides.csv   the TAs' own
 *   .perfgrade/     facts/, the store, and the submissions' ids
 */
#pragma once

#include "grader/intake/intake.h"
#include "grader/rubric/rubric.h"

typedef struct {
    const char *export;
    const char *folder;
    const char *from; /* may be NULL, as may the next four */
    const char *gradebook;
    const char *assignment;
    const char *on;
    Words redo;
    Submission source; /* which commit is graded */
    gboolean on_slurm;
    Words sbatch_options;
} BatchRequest;

typedef struct {
    unsigned students;
    unsigned provisional;
    unsigned errors;
    unsigned measured; /* submissions */
    GString *remarks;  /* the caller's; gains lines for the TA */
} BatchSummary;

gboolean batch_grade(const Rubric *rubric, const BatchRequest *request, BatchSummary *summary,
                     GError **error);
