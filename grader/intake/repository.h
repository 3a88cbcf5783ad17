/* A submission that is a commit of a git repository. */
#pragma once

#include "grader/intake/intake.h"
#include "grader/jail/worker.h"

/* The commit's files, as a tree in the jail's private folder. git runs confined, on a copy of the
 * objects and references, so no hook, filter or setting of the student's comes into play. */
char *repository_export(Jail *jail, const Submission *submission, Words real_folders, json_t *notes,
                        GError **error);

/* File 0 is such a copy. Request: {"git", "folder", "revision", "before", "real_folders"}, where
 * "folder" is the one in the copy that has HEAD. Reply: {"notes"}, or {"unread"} with what git
 * could not find. */
WorkerTask repository_task;
