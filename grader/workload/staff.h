/* The rubric's own programs: generators and checkers. They are trusted, and run unconfined. */
#pragma once

#include "grader/jail/job.h"
#include "grader/workload/reads.h"

typedef struct {
    Jail *jail;
    const Rubric *rubric;
    const Workload *workload;
    guint32 seed;
    Reads *reads;            /* gains what the staff's programs read */
    const char *call_secret; /* for the seeds of later calls, which the first must not give away */
} RunContext;

/* Runs `command` in `folder`, with {rubric}, {starter} and the placeholders in `more` filled in. */
Job *staff_run(const RunContext *context, Words command, Words more, const char *folder,
               GError **error);

/* Sets the staff's fault for a program of theirs, named by its rubric key, that failed. */
gboolean staff_explain(const RunContext *context, const char *key, const Job *job, GError **error);

/* Makes the workload's inputs in `folder`, which must not exist. */
gboolean staff_generate(const RunContext *context, const char *folder, GError **error);
