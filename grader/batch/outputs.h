/* Scores a class from its records, and writes every report. Nothing is run. */
#pragma once

#include "grader/batch/batch.h"
#include "grader/batch/gradebook.h"
#include "grader/batch/records.h"

/* `tasks` has each entry's Task, by the RosterEntry. `gradebook` may be NULL. Adds to `summary`. */
gboolean outputs_write(const Records *records, const GPtrArray *roster, GHashTable *tasks,
                       const Gradebook *gradebook, const char *folder, BatchSummary *summary,
                       GError **error);
