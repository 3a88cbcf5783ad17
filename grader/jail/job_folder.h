/* A folder and an identity for one piece of untrusted work. */
#pragma once

#include "grader/jail/jail.h"

typedef struct {
    Jail *jail;
    char *path; /* readable to its jobs, and never writable */
    uid_t uid;  /* 0 where jobs share the grader's */
} JobFolder;

JobFolder *job_folder_new(Jail *jail, GError **error);
void job_folder_free(JobFolder *job_folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobFolder, job_folder_free)

/* Gives `folder` and all in it to its uid. It must hold no hard link to other files. */
gboolean job_folder_hand_over(const JobFolder *job_folder, const char *folder, GError **error);

/* Takes `folder` back, read-only, so that no later job can keep anything in it. */
gboolean job_folder_seal(const JobFolder *job_folder, const char *folder, GError **error);
