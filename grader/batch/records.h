/*
 * Stored evidence. A record is one file, named by all that a submission's content depends on, and
 * holds each check's evidence under that check's key. Records are replaced whole.
 */
#pragma once

#include "grader/measure/grade.h"

typedef struct {
    Lab *lab;
    char *folder;
    json_t *keys;         /* of the checks, by id */
    GradeRequest request; /* what all submissions have in common */
} Records;

/* Each task is {"path", "record"}: a submission, and the name of its record. */
json_t *records_task_for(const Records *records, const char *path, const char *const *real_folders,
                         const char *starter_digest);

/* The evidence for the rubric as it is now, with any fault that was met. The caller owns it. */
json_t *records_load(const Records *records, const json_t *task);

/* Whether nothing is left to measure. A fault of the host's or the staff's is measured again. */
gboolean records_are_complete(const Records *records, const json_t *task);

/* Measures what is left, and saves after each check. */
gboolean records_measure(const Records *records, const json_t *task, GError **error);
