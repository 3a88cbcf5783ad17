/* Measuring on the target machine. It gets a tar of lab/, submission/ and request.json on its
 * standard input, and answers with evidence. */
#pragma once

#include "grader/lab/lab.h"

/* Has `destination` measure what `evidence` still lacks, and adds that. Tries a few times. */
gboolean remote_measure(Project *submission, const char *destination, const json_t *earlier,
                        json_t *evidence, GError **error);

/* The other end: reads a request from `input`, and returns its evidence. */
json_t *remote_serve(int input, GError **error);

/* Runs `command` through ssh, which never asks a question and never accepts an unknown host key.
 * `target` gives the pinned key and the identity, where it has them. */
Job *remote_run(Jail *jail, const Target *target, const char *destination, const char *command,
                const char *input, double seconds, GError **error);
