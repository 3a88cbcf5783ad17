/* A lab, with perfgrade's source and a script that installs both. */
#pragma once

#include "grader/intake/pack.h"
#include "grader/lab/lab.h"

/* As Gradescope takes it, in the format PACK_ZIP. */
gboolean bundle_write(Lab *lab, const char *path, PackFormat format, GError **error);

/* Installs the lab's tools on `destination` through an account that can use sudo, and admits a
 * key that can only grade. Returns the rubric's lines for that target. The caller frees them. */
char *bundle_set_up_target(Lab *lab, const char *destination, GError **error);
