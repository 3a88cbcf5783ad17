/* Gradescope's entry point. `root` holds source/, submission/, results/ and the metadata. */
#pragma once

#include <glib.h>

/* Leaves a valid results.json whatever happens, unless that file cannot be written at all. */
gboolean gradescope_grade(const char *root, GError **error);

/* Does all that is the same for every student, and fails if the lab cannot be graded. */
gboolean gradescope_prepare(const char *root, GError **error);
