/* A rubric at work: its sandbox, and all that is the same for every submission, made on demand. */
#pragma once

#include "grader/workload/run.h"

typedef struct Lab Lab;

/* A tree that can be built and run: a submission, the starter or the solution. */
typedef struct {
    Lab *lab;
    char *tree;
    const char *role; /* "starter" or "solution"; NULL for a submission */
    json_t *notes;
    const json_t *earlier; /* stored evidence that the check being measured may go on from */
    GHashTable *builds;
    char *digest; /* of what its builds depend on; made on demand, as is the next */
    gboolean tunes_for_cpu;
    gboolean only_names; /* the starter under a student's settings: read for names, never run */
} Project;

struct Lab {
    const Rubric *rubric;
    Jail *jail;
    Builder builder;
    char *secret;
    Project *starter;
    Project *solution; /* may be NULL */

    char *
        store; /* keeps inputs, expected outputs and references' builds between commands; or NULL */
    gboolean stores_submissions;   /* only ever a student's own */
    gboolean waits_for_references; /* to measure whole speedups, not lower bounds */
    GStrv handed_in; /* globs for files that checks read and builds do not; may be NULL */
    double deadline; /* by host_seconds; 0 for none */
    int machine_lock;
    const int *scheduler; /* in a batch's worker, the socket over which it asks for rounds */

    GHashTable *starter_variants; /* projects, by the digest of their build settings */
    GHashTable *inputs;
    GHashTable *expected;
    GHashTable *judged; /* the names of the workloads whose output was compared */
};

Lab *lab_new(const Rubric *rubric, GError **error);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* Opens or makes the store in `folder`. A lab with no secret of its own keeps a random one there.
 */
gboolean lab_use_store(Lab *lab, const char *folder, GError **error);

double lab_seconds_left(const Lab *lab);

/* From here on, this process and others that did the same never disturb each other's timings. */
gboolean lab_join_machine(Lab *lab, GError **error);
typedef enum { MACHINE_UNUSED, MACHINE_SHARED, MACHINE_ALONE } MachineUse;
void lab_lock_machine(const Lab *lab, MachineUse use);

/* project.c */

/* Takes over `tree`, and removes it when freed. */
Project *project_new(Lab *lab, char *tree, const char *role);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Builds at most once. The project owns the result. A reference's failure is the staff's fault. */
const Build *project_build(Project *project, const BuildSpec *spec, GError **error);

/* The starter's sources under the project's own build settings: what a student profiled before
 * optimising. The lab owns the result. */
const Build *project_build_starter(Project *project, const BuildSpec *spec, GError **error);

/* Makes a student's fault the staff's if the project is a reference. Returns FALSE. */
gboolean project_blame(const Project *project, GError **error);

/* After `trial` failed by the student's fault: tries it on the solution, if there is one. Should
 * that fail too, the lab or the host is broken, and `error` becomes that fault. Returns FALSE. */
typedef gboolean Trial(Project *project, const void *data, GError **error);
gboolean lab_confirm(const Project *submission, Trial *trial, const void *data, GError **error);

/* running.c */

/* The folder of a workload's inputs, which the lab owns. */
const char *lab_inputs(Lab *lab, const Workload *workload, GError **error);

/* Prepares a run of `workload`, on `cpus`. */
Run *project_new_run(Project *project, const Workload *workload, RunMode mode,
                     const cpu_set_t *cpus, GError **error);

/* Runs `workload` untimed, to its end, whatever that is. */
Run *project_run(Project *project, const Workload *workload, GError **error);

/* Sets `*expected` to the outputs that `workload` should give, or to NULL if it needs none. */
gboolean lab_expected(Lab *lab, const Workload *workload, const GPtrArray **expected,
                      GError **error);

/* Sets the student's fault unless the run ended well and its output is right. */
gboolean lab_judge(Lab *lab, const Run *run, GError **error);
