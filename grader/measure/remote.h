/* Measuring on the target machine. It gets a tar of lab/, submission/ and request.json on its
 * standard input, and answers with facts. To an empty request it answers with what machine it is.
 */
#pragma once

#include "grader/lab/lab.h"
#include "grader/score/evidence.h"

/* Has the lab's `on` measure what `evidence` still lacks, and adds that. Tries a few times. */
gboolean remote_measure(Project *submission, Words opened, Evidence *evidence, GError **error);

/* A digest of that destination and of the machine behind it. The caller frees it. */
char *remote_machine(Lab *lab);

/* The other end: reads a request from `input`, and returns the answer. */
json_t *remote_serve(int input, GError **error);

/* Runs `command` through ssh, which never asks a question and never accepts an unknown host key.
 * `target` gives the pinned key and the identity, where it has them. */
Job *remote_run(Jail *jail, const Target *target, const char *destination, const char *command,
                const char *input, double seconds, GError **error);
