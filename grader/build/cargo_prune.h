/* cargo wants every dependency at hand, even those that a build never compiles. */
#pragma once

#include "grader/build/build.h"

typedef Job *CargoStep(Build *build, Words command, GError **error);

/* Has cargo remove those from the build's copy of the manifests. `program` may be NULL. Returns
 * whether there were any. */
gboolean cargo_prune(Build *build, CargoStep *run, const char *program, Words features);
