/* Fills in one column of a gradebook that was exported from Canvas. */
#pragma once

#include "grader/batch/roster.h"
#include "grader/batch/table.h"

typedef struct Gradebook Gradebook;

/* Adds an entry with no `path` to the roster for each student who handed in nothing. `assignment`
 * may be NULL if there is one column, or one is named as the lab is. It borrows the entries. */
Gradebook *gradebook_read(const char *file, const char *assignment, const char *lab_name,
                          GPtrArray *roster, GError **error);
void gradebook_free(Gradebook *gradebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradebook, gradebook_free)

/* The file to import: each entry's `final`, scaled from `max_score` to Points Possible. */
GString *gradebook_fill(const Gradebook *gradebook, double max_score);

/* 0 if it is 0 or blank. Scores are then written as they are. */
double gradebook_points_possible(const Gradebook *gradebook);

/* Its texts belong to the gradebook. */
typedef struct {
    const RosterEntry *entry;
    const char *name;
    const char *grade; /* as it stands in Canvas, such as 88.00, B+ or EX; or "" */
} Absentee;

/* Those with no submission in the export. Canvas's download has one member of each group, so these
 * may be teammates. The caller owns the array of Absentee. */
GArray *gradebook_absentees(const Gradebook *gradebook);
