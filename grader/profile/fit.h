/* Holds a profile against the program's source. */
#pragma once

#include "grader/profile/model.h"

/* Sets the profile's `misfit` or `doubt`, if its lines or functions are not those of `sources`:
 * the text of the student's and the starter's files. `library` is the program's, if it was found.
 */
void fit_to_sources(Profile *profile, int library, GBytes *sources);

/* Of the content without its white space. The caller frees it. */
char *fit_digest(GBytes *content);
