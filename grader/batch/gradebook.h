/* Fills in one column of a gradebook that was exported from Canvas. */
#pragma once

#include "grader/base/json.h"
#include "grader/batch/table.h"

typedef struct Gradebook Gradebook;

/* Adds an entry with no `path` to the roster for each student who handed in nothing. `assignment`
 * may be NULL if there is one column, or one is named as the lab is. */
Gradebook *gradebook_read(const char *file, const char *assignment, const char *lab_name,
                          json_t *roster, GError **error);
void gradebook_free(Gradebook *gradebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradebook, gradebook_free)

/* The file to import. Each entry's "final" is its score; one without leaves its cell blank. */
GString *gradebook_fill(const Gradebook *gradebook);
