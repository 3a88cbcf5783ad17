/* Compiles the staff's sources afresh and links them with what a student's build made.
 *
 * The student's build chooses the compiler, the flags that shape code, and its own objects and
 * libraries. No program of the student's runs from the harness's compilation on. */
#pragma once

#include "grader/build/compiler_calls.h"
#include "grader/build/harness.h"

/* Replaces the artifact, and sets `is_relinked`, unless its main function is the student's to
 * write.
 */
gboolean relink(Harness *harness, const GPtrArray *calls, GError **error);

/* Whether an option of the linker changes what a name means, or where the program starts. */
gboolean relink_redirects(const char *option);
