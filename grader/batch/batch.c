#include "grader/batch/batch.h"

#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/batch/format_1.h"
#include "grader/batch/outputs.h"
#include "grader/batch/overrides.h"
#include "grader/batch/pool.h"
#include "grader/batch/sbatch.h"
#include "grader/intake/names.h"
#include "grader/lab/keys.h"
#include "grader/measure/remote.h"
#include "grader/rubric/document.h"

#include <fcntl.h>
#include <sys/file.h>

typedef struct {
    const BatchRequest *request;
    char *folder;
    char *state;
    int lock;
    Lab *lab;
    Records *records;
    GPtrArray *roster;
    Gradebook *gradebook;
    GPtrArray *tasks;
    GHashTable *task_of; /* by RosterEntry */
} Batch;

static void batch_clear(Batch *batch)
{
    g_clear_pointer(&batch->gradebook, gradebook_free);
    g_clear_pointer(&batch->roster, g_ptr_array_unref);
    g_clear_pointer(&batch->records, records_free);
    g_clear_pointer(&batch->lab, lab_free);
    g_ptr_array_unref(batch->tasks);
    g_hash_table_unref(batch->task_of);
    g_free(batch->folder);
    g_free(batch->state);
    if (batch->lock >= 0)
        descriptor_close(batch->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static gboolean check_folder(const Batch *batch, GError **error)
{
    g_autofree char *gradebook =
        batch->request->gradebook ? files_real_path(batch->request->gradebook) : NULL;
    g_autofree char *export = files_real_path(batch->request->export);
    gboolean is_ours = g_file_test(batch->state, G_FILE_TEST_IS_DIR);
    if (strcmp(export, batch->folder) == 0)
        return fault(error, FAULT_STAFF, "-o names the export itself; give a folder of its own");
    for (Words name =
             (const char *const[]){"grades.csv", "gradebook.csv", "index.html", "results", NULL};
         *name; name++) {
        g_autofree char *path = g_build_filename(batch->folder, *name, NULL);
        if ((!is_ours && g_file_test(path, G_FILE_TEST_EXISTS)) || g_strcmp0(path, gradebook) == 0)
            return fault(error, FAULT_STAFF,
                         "%s is yours, and would be overwritten; move it, or give another folder",
                         path);
    }
    return TRUE;
}

static gboolean open_folder(Batch *batch, GError **error)
{
    batch->folder = files_real_path(batch->request->folder);
    batch->state = g_build_filename(batch->folder, ".perfgrade", NULL);
    g_autofree char *lock = g_build_filename(batch->state, "lock", NULL);
    g_autofree char *overrides = g_build_filename(batch->folder, "overrides.csv", NULL);
    if (!check_folder(batch, error) || !files_make_private_folder(batch->folder, error) ||
        !files_make_private_folder(batch->state, error))
        return FALSE;
    batch->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (batch->lock >= 0 && flock(batch->lock, LOCK_EX | LOCK_NB) != 0)
        g_printerr("Waiting for another perfgrade to finish with %s\n", batch->folder);
    if (batch->lock < 0 || flock(batch->lock, LOCK_EX) != 0)
        return fault_errno(error, "lock", lock);
    return g_file_test(overrides, G_FILE_TEST_EXISTS) ||
           g_file_set_contents(overrides, OVERRIDES_HEADER, -1, error);
}

/* All that TAs type is read before any grading, so that a slip costs no time. */
static gboolean read_class(Batch *batch, GError **error)
{
    const BatchRequest *request = batch->request;
    const Rubric *rubric = batch->lab->rubric;
    g_autofree char *staging = g_build_filename(batch->state, "staging", NULL);
    g_autofree char *overrides = g_build_filename(batch->folder, "overrides.csv", NULL);
    progress_show("Reading the export");
    RosterRequest wanted = {batch->lab->jail, request->export, staging, batch->folder,
                            request->from,    batch->folder,   rubric};
    if (!(batch->roster = roster_read(&wanted, error)) ||
        (request->gradebook &&
         !(batch->gradebook = gradebook_read(request->gradebook, request->assignment, rubric->name,
                                             batch->roster, error))))
        return FALSE;
    for (Words student = request->redo; student && *student; student++) {
        if (!roster_find(batch->roster, *student, error)) {
            g_prefix_error(error, "--redo: ");
            return FALSE;
        }
    }
    return overrides_read(overrides, rubric, batch->roster, error);
}

static char *describe_machine(const Batch *batch)
{
    if (batch->request->on)
        return remote_machine(batch->lab);
    return batch->request->on_slurm ? sbatch_describe_nodes(batch->request->sbatch_options)
                                    : key_of_machine(batch->lab->jail, FALSE);
}

/* Of those who share a task, any one's open gate gets the checks behind it measured. */
static void add_opened(Task *task, const Rubric *rubric, GHashTable *overrides)
{
    for (guint i = 0; overrides && i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        if (score_opens(check, g_hash_table_lookup(overrides, check))) {
            g_auto(GStrv) before = task->opened;
            task->opened = words_join((Words)before, (const char *const[]){check->id, NULL});
        }
    }
}

static gboolean list_tasks(Batch *batch, GError **error)
{
    g_auto(GStrv) real_folders = names_real_folders(batch->lab->starter->tree);
    g_autoptr(GHashTable) by_record = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Format1) old = format_1_open(batch->records, batch->state);
    for (guint i = 0; i < batch->roster->len; i++) {
        RosterEntry *entry = batch->roster->pdata[i];
        if (!entry->path || entry->adjustments.rate_limited)
            continue;
        Submission submission = batch->request->source;
        submission.path = entry->path;
        g_auto(SubmissionDigest) digest = intake_digest(&submission, (Words)real_folders, TRUE);
        g_autofree char *record = document_digest(json_pack("[ss]", digest.content, digest.modes));
        Task *task = g_hash_table_lookup(by_record, record);
        if (!task) {
            task = g_memdup2(&(Task){g_strdup(entry->path), g_strdup(digest.stamp), NULL,
                                     g_strdup(record), NULL},
                             sizeof(Task));
            g_ptr_array_add(batch->tasks, task);
            g_hash_table_insert(by_record, task->record, task);
            task->salt = records_read_salt(batch->records, task);
            if (old && !task->salt &&
                !format_1_migrate(old, task, entry->id, digest.content, error))
                return FALSE;
        }
        add_opened(task, batch->lab->rubric, entry->adjustments.overrides);
        g_hash_table_insert(batch->task_of, entry, task);
    }
    return TRUE;
}

/* Earlier seeds may have been seen in reports, so those who come in later get seeds of their own.
 * Each of them has a say in the salt, and so could not know it. */
static void salt_newcomers(const GPtrArray *tasks)
{
    json_t *newcomers = json_object();
    for (guint i = 0; i < tasks->len; i++) {
        const Task *task = tasks->pdata[i];
        if (!task->salt)
            json_object_set_new(newcomers, task->record, json_null());
    }
    g_autofree char *salt = document_digest(newcomers);
    for (guint i = 0; i < tasks->len; i++) {
        Task *task = tasks->pdata[i];
        task->salt = task->salt ? task->salt : g_strdup(salt);
    }
}

/* Format 1 had no salt, and its seeds were the same as on Gradescope. */
static gboolean settle_salts(const Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) redone = g_ptr_array_new();
    for (Words student = batch->request->redo; student && *student; student++) {
        Task *task =
            g_hash_table_lookup(batch->task_of, roster_find(batch->roster, *student, NULL));
        if (task && g_strcmp0(task->salt, "") == 0)
            g_clear_pointer(&task->salt, g_free);
        if (task)
            g_ptr_array_add(redone, task);
    }
    salt_newcomers(batch->tasks);
    for (guint i = 0; i < redone->len; i++) {
        if (!records_forget(batch->records, redone->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean measure_class(const Batch *batch, BatchSummary *summary, GError **error)
{
    const BatchRequest *request = batch->request;
    g_autoptr(GPtrArray) left = records_unfinished(batch->records, batch->tasks);
    summary->measured = left->len;
    return request->on_slurm
               ? slurm_run(batch->records, left, batch->state, request->sbatch_options, error)
               : pool_run(batch->records, left, error);
}

gboolean batch_grade(const Rubric *rubric, const BatchRequest *request, BatchSummary *summary,
                     GError **error)
{
    g_auto(Batch) batch = {.request = request,
                           .lock = -1,
                           .tasks = g_ptr_array_new_with_free_func((GDestroyNotify)task_free),
                           .task_of = g_hash_table_new(NULL, NULL)};
    if (!open_folder(&batch, error))
        return FALSE;
    g_autofree char *store = g_build_filename(batch.state, "store", NULL);
    g_autofree char *export = files_real_path(request->export);
    LabOptions options = {.store = store,
                          .on = request->on,
                          .hidden = (const char *const[]){batch.folder, export, NULL}};
    if (!(batch.lab = lab_open(rubric, &options, error)) || !read_class(&batch, error))
        return FALSE;
    g_autofree char *machine = describe_machine(&batch);
    batch.records = records_open(batch.lab, batch.state, request->source,
                                 records_describe_hosts(batch.lab, machine));
    if (!list_tasks(&batch, error) || !settle_salts(&batch, error) ||
        !measure_class(&batch, summary, error))
        return FALSE;
    progress_show("Writing the reports");
    gboolean written = outputs_write(batch.records, batch.roster, batch.task_of, batch.gradebook,
                                     batch.folder, summary, error);
    progress_clear();
    return written;
}
