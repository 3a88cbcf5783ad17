/* Names for things that are stored, from all that they depend on. The caller frees each. */
#pragma once

#include "grader/lab/lab.h"

char *key_of_build(Project *project, const BuildSpec *spec);
char *key_of_inputs(const Lab *lab, const Workload *workload);

/* By the content of `inputs`, since a generator with no seed makes others each time. */
char *key_of_expected(Lab *lab, const Workload *workload, const char *inputs);

/* Of a check's evidence, for any one submission. */
char *key_of_check(Lab *lab, const Check *check);
