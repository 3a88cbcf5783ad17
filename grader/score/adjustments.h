/* What bears on a score beside the rubric and the evidence. All zeros means no adjustment. */
#pragma once

#include <glib.h>

/* Points that a TA gave by hand. */
typedef struct {
    double points;
    char *reason;
} Override;

/* In Unix seconds; 0 where it is unknown. */
typedef struct {
    gint64 submitted;
    gint64 due;
} Dates;

typedef struct {
    /* Each Override by its Check, and the total's under NULL. May be NULL. */
    GHashTable *overrides;
    Dates dates;
    /* The platform did not grade this submission, so the score of an earlier one stands. */
    gboolean rate_limited;
    double standing_score;
    /* What each check gave to that score, as a double by the check's name. May be NULL. */
    GHashTable *standing_checks;
    /* The class's best ratio in each check, by its index. NULL outside a batch. */
    const double *class_bests;
} Adjustments;
