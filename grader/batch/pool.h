/* Two ways to work through a list of tasks. Both leave what they measured in the records. */
#pragma once

#include "grader/batch/records.h"

/* A process for each submission, and as many at work as there are cores. Builds share the machine.
 * Timings wait until none is at work, and then go in rounds. */
gboolean pool_run(const Records *records, const GPtrArray *tasks, GError **error);

/* The same as a Slurm job array. `state` is a folder that every node sees. */
gboolean slurm_run(const Records *records, const GPtrArray *tasks, const char *state, Words options,
                   GError **error);

/* On a node: the share of the manifest's tasks that falls to this member of the array. */
gboolean slurm_work(const char *manifest, unsigned member, GError **error);

/* Does what the tasks with this one's salt have in common. */
void pool_prepare(const Records *records, const Task *task);

void pool_show_progress(size_t done, size_t count, GTimer *timer);
