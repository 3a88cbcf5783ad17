/* Has untrusted bytes parsed in a freshly executed, confined process. */
#pragma once

#include "grader/base/json.h"
#include "grader/jail/job.h"

/* Runs in the worker, whose current folder is empty and writable. Returns the reply, an object. */
typedef json_t *WorkerTask(const json_t *request, GError **error);

typedef struct {
    const char *task;    /* a name that CMakeLists.txt gives to add_worker */
    const char *subject; /* what is being read, for messages */
    const json_t *request;
    const char *input;    /* becomes the worker's standard input; may be NULL */
    Words files;          /* the task finds them with worker_file */
    const Limits *limits; /* NULL for those of one submission */
    const char *keep_in;  /* if set, receives the folders and regular files that the task made */
    gboolean processes;   /* the task starts other programs */
} WorkerCall;

/* A breached limit is the student's fault, as is a crash that repeats and that empty files do not
 * cause. The reply is not to be trusted either.
 */
json_t *worker_call(Jail *jail, const WorkerCall *call, GError **error);

/* Where a task's program is installed. The caller frees it. */
char *worker_program(const char *task);

/* In the worker: the path of the call's file number `index`. The caller frees it. */
char *worker_file(size_t index);
