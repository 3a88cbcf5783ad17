/* A build as an entry of the lab's store. */
#pragma once

#include "grader/lab/lab.h"

/* NULL if there is none. */
Build *stored_build_load(Lab *lab, const BuildSpec *spec, const char *key);

/* Leaves out a build that could not run from another folder, and any failure but a student's own
 * compile error. */
void stored_build_add(const Project *project, const Build *build, const char *key);
