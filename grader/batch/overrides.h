/* Points that TAs give by hand, in a file that perfgrade reads and never changes. */
#pragma once

#include "grader/batch/roster.h"

#define OVERRIDES_HEADER "student,check,points,reason\n"

/* Fills each entry's `adjustments.overrides`. A row that is unclear is an error. */
gboolean overrides_read(const char *file, const Rubric *rubric, GPtrArray *roster, GError **error);
