/* Scores a class from its records, and writes every report. Nothing is run. */
#pragma once

#include "grader/batch/gradebook.h"
#include "grader/batch/records.h"

/* Returns {"students", "provisional", "errors"}. `gradebook` may be NULL. */
json_t *outputs_write(const Records *records, json_t *roster, GPtrArray *entries,
                      const Gradebook *gradebook, const char *folder, GError **error);
