/* Has a profile read in the sandbox. */
#pragma once

#include "grader/jail/worker.h"

typedef struct {
    const char *path;
    const char *name;    /* for messages */
    const char *program; /* the file name to look for; may be NULL */
    const char *binary;  /* a candidate for naming addresses; may be NULL */
    const char *sources; /* a file of the source code to hold it against; may be NULL */
    size_t most_functions;
    gboolean wants_digest;
    gboolean runs_tools; /* lets gprof or perf read their raw files, with `binary` */
} ReadingRequest;

/* Returns:
 *   summary           as summary.h has it, over the threads that ran the program if it was found
 *   found             whether the program is in the profile
 *   path              the program's, or else that of the busiest program; absent in some formats
 *   samples_inside    how many samples have the program on their stack, in formats with stacks
 *   named             whether that program's functions have names
 *   shares_functions  if it was not found: whether the binary has functions that the profile names
 *   misfit, doubt     as model.h has them, if there are any
 *   digest            of the unpacked content, without white space */
json_t *reading_of_profile(Jail *jail, const ReadingRequest *request, GError **error);
