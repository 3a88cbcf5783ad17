/* A rubric at work: its options, its store, and what all submissions share, made on demand. */
#pragma once

#include "grader/base/watch.h"
#include "grader/lab/store.h"
#include "grader/timing/scheduler.h"
#include "grader/workload/run.h"

/* Fixed once the lab is open. All that it points to must outlive the lab, and may be NULL. */
typedef struct {
    const char *store;  /* the folder that keeps inputs, expected outputs and references' builds */
    const char *secret; /* in place of the lab's own */
    const char *on;     /* an ssh destination for the checks that run the program */
    const char *submission; /* is hidden from confined code, with its neighbours */
    Words hidden;           /* further paths to hide */
    Words handed_in;        /* globs for files that checks read and builds do not */
    gboolean own_code;      /* the user's own, which needs no boundary and no particular machine */
    gboolean for_student;   /* their builds are stored too, and any Rust will do */
    gboolean is_copy;       /* written by copy_lab, with its inputs */
    gboolean waits_for_references; /* to measure whole speedups, not lower bounds */
    double deadline;               /* by host_seconds; 0 for none */
} LabOptions;

typedef struct Lab Lab;

/* A tree that can be built and run: a submission, the starter or the solution. */
typedef struct {
    Lab *lab;
    char *tree;
    const char *role;      /* "starter" or "solution"; NULL for a submission */
    const json_t *earlier; /* stored facts that the check being measured may go on from */
    GHashTable *builds;
    Watch *watch; /* of its tree and its builds */
    char *digest; /* of what its builds depend on; made on demand, as is the next */
    gboolean tunes_for_cpu;
    gboolean only_names; /* the starter under a student's settings: read for names, never run */
} Project;

struct Lab {
    const Rubric *rubric;
    LabOptions options;
    Store *store; /* may be NULL */
    Scheduler scheduler;
    Jail *jail;
    Builder builder;
    char *secret;
    char *salt; /* decides the seeds, with the secret; "" at first */
    double opened_at;
    Project *starter;
    Project *solution; /* may be NULL */
    Reads *reads;      /* of the checkers, since the list was last taken */
    Watch *watch;      /* of the references' trees, the inputs and the rubric's attachments */

    /* Made on demand, each by its key. */
    GHashTable *starter_variants;
    GHashTable *inputs;
    GHashTable *expected;
    GHashTable *digests;
};

/* Fails if the sandbox cannot guard the lab from other people's code. A lab with no secret of its
 * own keeps a random one in its store. */
Lab *lab_open(const Rubric *rubric, const LabOptions *options, GError **error);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* A salt is a digest of the work that is graded with it, so nobody knew the seeds beforehand. */
void lab_set_salt(Lab *lab, const char *salt);

double lab_seconds_left(const Lab *lab);

/* project.c */

/* Takes over `tree`, and removes it when freed. */
Project *project_new(Lab *lab, char *tree, const char *role);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Builds on first use. The project owns the result. A reference's failure is the staff's fault. */
const Build *project_build(Project *project, const BuildSpec *spec, GError **error);

/* The starter's sources under the project's own build settings: what a student profiled before
 * optimising. The lab owns the result. */
const Build *project_build_starter(Project *project, const BuildSpec *spec, GError **error);

/* Sets the host's fault if files of the project's or the lab's were touched from outside. */
gboolean project_is_intact(const Project *project, GError **error);

/* Makes a student's fault the staff's if the project is a reference. Returns FALSE. */
gboolean project_blame(const Project *project, GError **error);

/* After `trial` failed by the student's fault: tries it on `reference`, which may be NULL. Should
 * that fail too, the lab or the host is broken, and `error` becomes that fault. Returns FALSE. */
typedef gboolean Trial(Project *project, const void *data, GError **error);
gboolean project_confirm(Project *reference, Trial *trial, const void *data, GError **error);

/* inputs.c */

/* Where a copy of the lab has the inputs that were made for it. */
#define LAB_COPIED_INPUTS ".perfgrade/inputs"

typedef struct {
    char *key; /* of the generator's command */
    char *folder;
    char *digest;  /* of their content */
    json_t *reads; /* the generator's; may be NULL */
} Inputs;

void inputs_free(Inputs *inputs);
RunContext lab_context(Lab *lab, const Workload *workload);

/* The lab owns them. Stored ones are used only while all that the generator read is unchanged. */
const Inputs *lab_inputs(Lab *lab, const Workload *workload, GError **error);

/* running.c */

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

/* The same for outputs that stand in for the run's own. */
gboolean lab_judge_outputs(Lab *lab, const Run *run, const GPtrArray *actual,
                           const GPtrArray *expected, GError **error);
