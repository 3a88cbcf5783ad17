/* Finds one program in a profile that may hold many. */
#pragma once

#include "grader/profile/model.h"

/* The library called `name` that is on the most stacks, or PROFILE_NO_LIBRARY. */
int program_find(const Profile *profile, const char *name);

/* Drops the threads that never ran in `library`. Returns how many samples have it on their stack.
 */
size_t program_select(Profile *profile, int library);

/* The library that holds the most time and is not the system's, or PROFILE_NO_LIBRARY. */
int program_guess(const Profile *profile);

/* The last part of a path from any operating system. */
const char *program_file_name(const char *path);
