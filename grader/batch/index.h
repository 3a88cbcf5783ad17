/* A class's page. Rows are added one at a time, so that no more than one result is in memory. */
#pragma once

#include "grader/batch/roster.h"
#include "grader/score/result.h"

typedef struct ClassIndex ClassIndex;

ClassIndex *index_new(const Rubric *rubric);
void index_free(ClassIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassIndex, index_free)

/* `previous` is the last run's score, or NAN. */
void index_add(ClassIndex *index, const RosterEntry *entry, const Result *result, double previous);

/* One who is in the gradebook and not in the export. `grade` may be "". */
void index_add_absentee(ClassIndex *index, const RosterEntry *entry, const char *grade);

/* The caller frees it. */
GString *index_page(const ClassIndex *index);
