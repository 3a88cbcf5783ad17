/* Talks to Slurm's commands. */
#pragma once

#include "grader/rubric/values.h"

typedef struct {
    char *id;
    char *cluster_option; /* NULL for the local cluster */
    int failed_polls;
} SbatchJob;

/* Submits a job array in which each member has a node to itself, and runs `command` with its index
 * as one more argument. Logs go to `folder`. `options` are the user's, and win over ours. */
SbatchJob *sbatch_submit(Words command, unsigned members, const char *folder, Words options,
                         GError **error);
void sbatch_job_free(SbatchJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SbatchJob, sbatch_job_free)

/* Those of the user's options that choose the nodes, as one text. The caller frees it. */
char *sbatch_describe_nodes(Words options);

/* Whether any member waits or runs. A controller that does not answer gets some more polls. */
gboolean sbatch_is_queued(SbatchJob *job);
