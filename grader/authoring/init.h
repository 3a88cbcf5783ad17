/* Starts a lab folder. Nothing that exists is overwritten. */
#pragma once

#include "grader/rubric/rubric.h"

/* Writes a rubric and a secret in `lab`, and copies `project` there as the starter unless it is
 * that already. The project is built once, to learn its program's name. What the staff should
 * know or do is added to `notes`. */
gboolean init_from_project(const char *project, const char *lab, GString *notes, GError **error);

/* Copies one of the labs that come with perfgrade, and gives it a secret. */
gboolean init_from_ready_lab(const char *name, const char *lab, GError **error);
