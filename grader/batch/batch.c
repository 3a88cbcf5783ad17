#include "grader/batch/batch.h"

#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/batch/outputs.h"
#include "grader/batch/overrides.h"
#include "grader/batch/pool.h"
#include "grader/batch/roster.h"
#include "grader/intake/names.h"
#include "grader/jail/boundary.h"
#include "grader/lab/keys.h"
#include "grader/measure/prepare.h"

#include <fcntl.h>
#include <sys/file.h>

typedef struct {
    const BatchRequest *request;
    char *folder;
    char *state;
    int lock;
    Records records;
    GPtrArray *entries;
    json_t *roster;
    Gradebook *gradebook;
} Batch;

static void batch_clear(Batch *batch)
{
    g_clear_pointer(&batch->gradebook, gradebook_free);
    g_clear_pointer(&batch->records.lab, lab_free);
    json_decref(batch->records.keys);
    json_decref(batch->roster);
    g_clear_pointer(&batch->entries, g_ptr_array_unref);
    g_free(batch->records.folder);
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

static gboolean open_lab(Batch *batch, const Rubric *rubric, GError **error)
{
    g_autofree char *store = g_build_filename(batch->state, "store", NULL);
    Lab *lab = lab_new(rubric, error);
    batch->records = (Records){lab, g_build_filename(batch->state, "evidence", NULL), json_object(),
                               batch->request->request};
    if (!lab || !lab_use_store(lab, store, error))
        return FALSE;
    jail_hide(lab->jail, batch->folder);
    jail_hide(lab->jail, batch->request->export);
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        g_autofree char *key = key_of_check(lab, check);
        json_object_set_new(batch->records.keys, check->id, json_string(key));
    }
    return boundary_prove(lab->jail, error);
}

static json_t *entry_to_json(const RosterEntry *entry)
{
    const Adjustments *adjustments = &entry->adjustments;
    json_t *members = json_array();
    for (guint i = 0; i < entry->members->len; i++) {
        const Student *student = entry->members->pdata[i];
        json_array_append_new(members,
                              json_pack("{ss ss ss ss}", "name", student->name, "email",
                                        student->email, "sid", student->sid, "id", student->id));
    }
    json_t *overrides = adjustments->overrides ? json_object() : NULL;
    g_autoptr(GList) checks = overrides ? g_hash_table_get_keys(adjustments->overrides) : NULL;
    for (GList *check = checks; check; check = check->next) {
        const Override *override = g_hash_table_lookup(adjustments->overrides, check->data);
        json_object_set_new(
            overrides, check->data ? ((const Check *)check->data)->id : "",
            json_pack("{sf ss}", "points", override->points, "reason", override->reason));
    }
    Dates dates = adjustments->dates;
    return json_pack("{ss so* so so* so* so* sb sb}", "id", entry->id, "path",
                     entry->path ? json_from_path(entry->path) : NULL, "members", members,
                     "overrides", overrides, "exported", json_real(entry->exported), "dates",
                     dates.due ? json_pack("{sI sI}", "submitted", (json_int_t)dates.submitted,
                                           "due", (json_int_t)dates.due)
                               : NULL,
                     "rate_limited", adjustments->rate_limited, "not_in_gradebook",
                     entry->not_in_gradebook);
}

/* All that TAs type is read before any grading, so that a slip costs no time. */
static gboolean read_class(Batch *batch, GError **error)
{
    const BatchRequest *request = batch->request;
    const Rubric *rubric = batch->records.lab->rubric;
    g_autofree char *staging = g_build_filename(batch->state, "staging", NULL);
    g_autofree char *overrides = g_build_filename(batch->folder, "overrides.csv", NULL);
    progress_show("Reading the export");
    RosterRequest wanted = {batch->records.lab->jail,
                            request->export,
                            staging,
                            batch->folder,
                            request->from,
                            batch->folder,
                            rubric};
    if (!(batch->entries = roster_read(&wanted, error)))
        return FALSE;
    if (request->gradebook &&
        !(batch->gradebook = gradebook_read(request->gradebook, request->assignment, rubric->name,
                                            batch->entries, error)))
        return FALSE;
    if (!overrides_read(overrides, rubric, batch->entries, error))
        return FALSE;
    batch->roster = json_array();
    for (guint i = 0; i < batch->entries->len; i++)
        json_array_append_new(batch->roster, entry_to_json(batch->entries->pdata[i]));
    return TRUE;
}

/* Gives each entry its "task". Submissions with the same content share one. */
static json_t *list_tasks(Batch *batch)
{
    const char *starter = batch->records.lab->starter->tree;
    g_auto(GStrv) real_folders = names_real_folders(starter);
    g_autofree char *starter_digest = files_digest(starter, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(json_t) tasks = json_array();
    JSON_EACH (entry, batch->roster) {
        g_autofree char *path = json_to_path(json_object_get(entry, "path"));
        if (!*path || json_get_flag(entry, "rate_limited"))
            continue;
        json_t *task = records_task_for(&batch->records, path, (Words)real_folders, starter_digest);
        json_object_set_new(entry, "task", task);
        if (g_hash_table_add(listed, (gpointer)json_get_text(task, "record")))
            json_array_append(tasks, task);
    }
    return pool_unfinished(&batch->records, tasks);
}

static gboolean measure(const Batch *batch, const json_t *tasks, GError **error)
{
    const BatchRequest *request = batch->request;
    if (json_array_size(tasks) == 0)
        return TRUE;
    /* Whatever fails here fails again in the checks that need it, which then say so. */
    prepare_lab(batch->records.lab, !request->request.on, NULL);
    if (request->on_slurm)
        return slurm_run(&batch->records, tasks, batch->state, request->sbatch_options, error);
    return pool_run(&batch->records, tasks, error);
}

json_t *batch_grade(const Rubric *rubric, const BatchRequest *request, GError **error)
{
    g_auto(Batch) batch = {.request = request, .lock = -1};
    if (!open_folder(&batch, error) || !open_lab(&batch, rubric, error) ||
        !read_class(&batch, error))
        return NULL;
    g_autoptr(json_t) tasks = list_tasks(&batch);
    if (!measure(&batch, tasks, error))
        return NULL;
    progress_show("Writing the reports");
    json_t *counts = outputs_write(&batch.records, batch.roster, batch.entries, batch.gradebook,
                                   batch.folder, error);
    json_object_set_new(counts, "measured", json_integer((json_int_t)json_array_size(tasks)));
    progress_clear();
    return counts;
}
