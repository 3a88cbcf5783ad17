/* A project whose build files reach up into the repository around it, as with ../../tools. */
#pragma once

#include "grader/jail/jail.h"

/* Takes over `tree`, the clean copy of the folder `project`. Returns a tree that also has what the
 * build files name above it, and sets `*dir` to the project's place in it. The rest of the
 * repository stays out, since it may hold solutions. The caller frees both. */
char *surroundings_add(Jail *jail, const char *project, char *tree, char **dir, GError **error);
