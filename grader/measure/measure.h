/* Turns a submission into evidence. Every command that grades calls this, and then score_evidence.
 */
#pragma once

#include "grader/intake/intake.h"
#include "grader/score/score.h"

/* All but the submission's path may be NULL. */
typedef struct {
    Submission submission;
    Project *project;  /* is measured in place of `submission`, with the builds that it has */
    const char *stamp; /* of the submission when it was hashed; any change since is an error */
    const char *salt;  /* as lab_set_salt takes it; by default a digest of this submission */
    Words opened;      /* the ids of the checks that a person has let pass */
    /* Called after each new fact, with its check if it is one check's. */
    void (*on_fact)(const Evidence *evidence, const Check *check, void *data);
    void *data;
} MeasureRequest;

/* Measures what `evidence` lacks, and again what met an error or is not settled. */
void measure_submission(Lab *lab, const MeasureRequest *request, Evidence *evidence);

/* Whether that would find nothing to do. */
gboolean measure_is_complete(const Rubric *rubric, const Evidence *evidence, Words opened);

/* Moves what the checkers have read into the store, and returns its key; NULL if there is none. */
char *measure_store_reads(Lab *lab, GError **error);
