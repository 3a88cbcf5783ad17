/* The part of `verify` that plays a student who cuts corners: it makes submissions from the
 * starter, grades them, and says which earned more than the starter does. */
#pragma once

#include "grader/score/result.h"

/* The lab must still have the salt that `survey`, from answers_survey, was made under. */
void shortcuts_try(Lab *lab, const GPtrArray *survey, const Result *starter, json_t *findings);

/* Grades `project` on `checks` alone, as if whatever else they need had passed. With
 * `waives_gates`, that goes for what they need of each other too. Gives a Result of one check for
 * each. */
GPtrArray *shortcuts_grade(Project *project, const GPtrArray *checks, const char *salt,
                           gboolean waives_gates);
