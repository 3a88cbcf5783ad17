/* A submission that is a commit of a git repository. */
#pragma once

#include "grader/intake/intake.h"
#include "grader/jail/worker.h"

gboolean repository_is_bare(const char *path);

/* The commit's files, as a tree in the jail's private folder. libgit2 gets only the objects and
 * references, so no hook, filter or setting of the student's comes into play. */
char *repository_export(Jail *jail, const Submission *submission, Words real_folders, json_t *notes,
                        GError **error);

/* File 0 is such a bare copy. Request: {"revision", "before", "real_folders"}. Reply: {"notes"}. */
WorkerTask repository_task;
