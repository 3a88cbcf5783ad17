/* Points that TAs give by hand, in a file that perfgrade reads and never changes. */
#pragma once

#include "grader/base/json.h"
#include "grader/rubric/rubric.h"

#define OVERRIDES_HEADER "student,check,points,reason\n"

/* Gives each entry of the roster that has any its "overrides": {CHECK: {"points", "reason"}}, in
 * which "" stands for the total. A row that is unclear is an error. */
gboolean overrides_read(const char *file, const Rubric *rubric, json_t *roster, GError **error);

void overrides_apply(const json_t *overrides, const Rubric *rubric, json_t *result);
