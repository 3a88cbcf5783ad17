/* Whether a tool that found nothing could see the student's code. */
#pragma once

#include "grader/checks/clean_run.h"

/* Sets the student's fault if the build leaves the tool out or switches it off. Otherwise `*doubt`
 * may be set to something that has honest uses too, for a person to judge; the caller frees it.
 * What the lab's own code does is allowed. */
gboolean clean_check_reach(Project *project, const CleanSettings *settings, char **doubt,
                           GError **error);

/* The part of that which needs no run: a sanitizer must be linked. */
gboolean clean_check_linked(const Build *build, Tool tool, GError **error);
