/* One command under the sandbox launcher. */
#pragma once

#include "grader/jail/job_folder.h"
#include "grader/rubric/rubric.h"

#include <sched.h>

typedef enum { JOB_RUN, JOB_DIAGNOSE, JOB_BUILD, JOB_UNPACK, JOB_STAFF } JobPolicy;

typedef struct {
    JobPolicy policy;
    const JobFolder
        *job_folder;      /* NULL for staff code, which also keeps the grader's environment */
    Words command;        /* starts with a path */
    Words environment;    /* NAME=VALUE, over the defaults */
    const char *writable; /* may be NULL; also HOME and TMPDIR */
    const char *directory;
    const char *input; /* the file for standard input, or NULL */
    gboolean processes;
    gboolean ranks;            /* see sandbox/ranks.h */
    const char *cores_library; /* see sandbox/preload/cores.c; may be NULL */
    const cpu_set_t *cpus;     /* may be NULL */
    unsigned calls;            /* see sandbox/region.h; 0 times the whole command */
    const char *region_inputs;
    const char *region_outputs;
    Limits limits;
} JobSpec;

typedef struct {
    SandboxReport report;
    GBytes *out; /* both are set once the command has ended */
    GBytes *err;
    Limits limits;
    const Jail *jail;
    double *account; /* at first the jail's */
    pid_t launcher;
    int control;
    char *capture_paths[2];
} Job;

/* The command itself starts with its first turn. */
Job *job_new(const Jail *jail, const JobSpec *spec, GError **error);

/* Lets it run until it ends, or until `report.own_seconds` reaches `until` and it is paused.
 * Fails only by the host's fault. */
gboolean job_continue(Job *job, double until, GError **error);

/* job_new, and then one turn without end. */
Job *job_run(const Jail *jail, const JobSpec *spec, GError **error);

/* Ends the command if it has not ended. */
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* The times that count: those of the median call if a region is timed, or else the whole run's. */
RegionTimes job_times(const Job *job);

gboolean job_succeeded(const Job *job);

/* Whether something outside may have ended it: a signal that people and the kernel send, a program
 * that has vanished, or a long pause. */
gboolean job_may_be_disturbed(const Job *job);

/* How it ended, to follow a subject: "went over the memory limit of 512M". The caller frees it. */
char *job_describe_end(const Job *job);
