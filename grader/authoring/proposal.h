/* What `init` proposes for a project: how to build it, and which checks fit. */
#pragma once

#include "grader/jail/jail.h"

/* Fills in the builds and checks of the rubric's template, for the project in the folder `dir` of
 * a clean tree. Returns what the staff must put right first, or NULL. The caller frees it. */
char *proposal_fill_in(Jail *jail, const char *tree, const char *dir, GString *rubric);

/* As YAML. The caller frees it. */
char *proposal_quote(const char *text);
