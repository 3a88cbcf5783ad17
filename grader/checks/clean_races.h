/* What ThreadSanitizer needs around a run. It cannot see how an OpenMP runtime orders its threads,
 * and would report races in correct programs. LLVM's Archer tells it, but works only with LLVM's
 * runtime, which therefore stands in for gcc's. */
#pragma once

#include "grader/build/build.h"

/* A command that runs the rest of its words. The caller frees it. */
GStrv clean_races_prefix(const Build *build, GError **error);
