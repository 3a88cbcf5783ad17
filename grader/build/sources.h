/* Searches the code that a build compiles, as its compilers see it. */
#pragma once

#include "grader/build/build.h"

/* Builds `tree`, and looks for words that match `pattern` in all that is not the staff's or the
 * system's. Returns `found`, each with `file`, `line` and `word`, and a `doubt` if some code could
 * not be searched. An assembly file counts as the word "asm". */
json_t *sources_search(Builder *builder, const BuildSpec *spec, const char *tree,
                       const char *pattern, GError **error);
