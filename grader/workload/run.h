/* One run of a built program, in a fresh folder. */
#pragma once

#include "grader/build/build.h"
#include "grader/workload/staff.h"

typedef struct {
    RunContext context;
    const char *inputs; /* the folder that the run's own starts as a copy of */
    char *folder;
    char *work;
    char *region_outputs; /* where the supervisor keeps them; NULL unless a region is timed */
    char *program; /* where a student's own build usually leaves it, from the lab's top folder */
    char *artifact;
    gboolean may_fork;
    Job *job;
} Run;

typedef enum { RUN_UNTIMED, RUN_TIMED } RunMode;

/* The program starts with job_continue on the run's job. */
Run *run_new(const RunContext *context, const char *inputs, const Build *build, RunMode mode,
             const cpu_set_t *cpus, GError **error);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Whether a program's bytes hold `name` as a whole string, as its symbols do. */
gboolean run_program_names(GBytes *program, const char *name);

/* Sets the student's fault unless the program ended with an expected status. */
gboolean run_check_end(const Run *run, GError **error);

/* "stdout", "stderr" or a file that the run wrote. A missing file is the student's fault. */
GBytes *run_output(const Run *run, const char *source, GError **error);

/* Sets the student's fault, with the run's workload as its place. Returns FALSE. */
gboolean run_fail(const Run *run, Failure failure, GError **error);
