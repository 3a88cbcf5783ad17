/*
 * Stored evidence. A record is one file, named by a submission's content, and lists the facts that
 * were measured of it, oldest first. Each fact has the key of what it depended on, and is used only
 * while that key is the present one. Records are replaced whole.
 */
#pragma once

#include "grader/measure/measure.h"

/* Submissions with the same content share one task. */
typedef struct {
    char *path;
    char *stamp; /* as in a MeasureRequest, like the next */
    GStrv opened;
    char *record;
    char *salt; /* of the submissions that first came into the batch together with it */
} Task;

void task_free(Task *task);

typedef struct {
    Lab *lab;
    char *folder;
    Submission source;   /* which commit is graded; the path is each task's */
    GStrv hosts;         /* by the check's index: a key of the tools and the machine that it uses */
    GHashTable *keys;    /* by salt: likewise, the key of all that it depends on */
    GHashTable *checked; /* whether each list of reads still holds, by its key */
} Records;

/* `machine` names where programs run. The caller frees the result. */
GStrv records_describe_hosts(Lab *lab, const char *machine);

/* `state` is the batch folder's own. Takes over `hosts`. */
Records *records_open(Lab *lab, const char *state, Submission source, GStrv hosts);
void records_free(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

/* The salt in the task's record, or NULL if it has no record. The caller frees it. */
char *records_read_salt(const Records *records, const Task *task);

/* Of each check, by its index. Generates the inputs on first use. */
Words records_keys(const Records *records, const char *salt);

/* Replaces the task's record by these Fact entries. */
gboolean records_write(const Records *records, const Task *task, const GPtrArray *facts,
                       GError **error);

/* The evidence for the lab as it is now. The caller owns it. */
Evidence *records_load(const Records *records, const Task *task);

/* Makes every fact of the task outdated. */
gboolean records_forget(const Records *records, const Task *task, GError **error);

/* Those of `tasks` that have something left to measure. The caller owns the array alone. */
GPtrArray *records_unfinished(const Records *records, const GPtrArray *tasks);

/* Measures what is left, and saves after each check. */
gboolean records_measure(const Records *records, const Task *task, GError **error);
