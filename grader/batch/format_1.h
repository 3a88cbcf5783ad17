/*
 * Takes over the evidence of a batch folder of format 1, which stays as it is. That format has
 * evidence/RECORD.json with each check's facts under a key, and last/ID.json with a result.
 */
#pragma once

#include "grader/batch/records.h"

typedef struct Format1 Format1;

/* NULL if `state` has nothing of format 1. */
Format1 *format_1_open(const Records *records, const char *state);
void format_1_free(Format1 *old);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Format1, format_1_free)

/* Gives the task its record and the empty salt, if format 1 has one for `content`, the digest of
 * the submission `id`.
 */
gboolean format_1_migrate(Format1 *old, Task *task, const char *id, const char *content,
                          GError **error);
