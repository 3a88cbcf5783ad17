/*
 * The scratch folder of one perfgrade command, and what confined code may see of the host.
 *
 *   ROOT/private/   the grader's own: submissions, inputs, captured output
 *   ROOT/tools/     programs that every job may run
 *   ROOT/job-N/    one build or one worker; as root, only its own uid can enter
 */
#pragma once

#include "sandbox/report.h"

#include <glib.h>
#include <sys/types.h>

typedef struct {
    char *root;
    char *tools;
    char *launcher;
    char *search_path;   /* PATH for confined code */
    GPtrArray *readable; /* the system's folders, less the secrets */
    GPtrArray *secrets;
    gboolean unconfined;  /* for students' own code, on a host where no sandbox starts */
    SandboxLayers layers; /* known once the boundary is probed */
    double deadline;      /* by host_seconds, at which any job is ended; 0 for none */
    double *account;      /* gains the own seconds of each job that starts now; may be NULL */
    mode_t callers_umask;
    pid_t cleaner;
    int cleaner_pipe;
} Jail;

/* The folder is removed by jail_free, or soon after this process dies. */
Jail *jail_new(GError **error);
void jail_free(Jail *jail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jail, jail_free)

/* An unused path in the private folder. The caller frees it. */
char *jail_private_path(const Jail *jail, const char *label);

/* Withholds `path` from confined code, even where it lies among the system's folders. */
void jail_hide(Jail *jail, const char *path);

/* Hides `path` and, unless all users share it, the folder that holds it. */
void jail_hide_with_neighbours(Jail *jail, const char *path);

/* Lets confined code read and run a folder of tools. Returns the path under which it sees them:
 * a hard-linked view of `parts`, if its uid cannot enter the original. The caller frees it. */
char *jail_expose(Jail *jail, const char *folder, const char *const *parts, GError **error);

/* A program on confined code's PATH. Its absence is the host's fault, with the fix as the hint. */
char *jail_find_program(const Jail *jail, const char *name, GError **error);

/* Sets that fault, and returns FALSE. */
gboolean jail_program_missing(const char *name, GError **error);
