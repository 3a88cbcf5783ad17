#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/batch/pool.h"
#include "grader/batch/sbatch.h"
#include "grader/jail/boundary.h"
#include "grader/rubric/document.h"

/* The array stays below the size that sites usually allow. */
enum { MOST_MEMBERS = 200, ROUNDS = 3 };

static const double first_poll_seconds = 0.25;
static const double longest_poll_seconds = 15;

static json_t *manifest_of(const Records *records, json_t *tasks, size_t members)
{
    const Submission *submission = &records->request.submission;
    g_autofree char *digest = document_digest(document_from_node(records->lab->rubric->node, NULL));
    return json_pack("{ss ss so so so so sO sO sI so* sI so*}", "version", PERFGRADE_VERSION,
                     "rubric_digest", digest, "rubric", json_from_path(records->lab->rubric->file),
                     "store", json_from_path(records->lab->store), "records",
                     json_from_path(records->folder), "secrets", json_array(), "keys",
                     records->keys, "tasks", tasks, "members", (json_int_t)members, "revision",
                     json_text(submission->revision), "before", (json_int_t)submission->before,
                     "on", json_text(records->request.on));
}

static SbatchJob *submit(const Records *records, json_t *tasks, const char *state, Words options,
                         GError **error)
{
    size_t members = MIN(json_array_size(tasks), MOST_MEMBERS);
    g_autofree char *manifest_path = g_strdup_printf("%s/slurm/%08x.json", state, g_random_int());
    g_autoptr(json_t) manifest = manifest_of(records, tasks, members);
    for (guint i = 1; i < records->lab->jail->secrets->len; i++)
        json_array_append_new(json_object_get(manifest, "secrets"),
                              json_from_path(records->lab->jail->secrets->pdata[i]));
    if (!json_save(manifest_path, manifest, SAVE_DURABLY, error))
        return NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(manifest_path);
    return sbatch_submit((const char *const[]){self, "task", manifest_path, NULL},
                         (unsigned)members, folder, options, error);
}

gboolean slurm_run(const Records *records, const json_t *tasks, const char *state, Words options,
                   GError **error)
{
    g_autoptr(json_t) left = json_copy((json_t *)tasks);
    g_autoptr(GTimer) timer = g_timer_new();
    for (int round = 0; round < ROUNDS && json_array_size(left) > 0; round++) {
        g_autoptr(SbatchJob) job = submit(records, left, state, options, error);
        if (!job)
            return FALSE;
        progress_clear();
        g_printerr("Slurm job %s has %zu submissions. Its logs are in %s/slurm.\n", job->id,
                   json_array_size(left), state);
        double pause = first_poll_seconds;
        for (gboolean queued = TRUE; queued; pause = MIN(pause * 1.2, longest_poll_seconds)) {
            pool_show_progress(json_array_size(tasks) - json_array_size(left),
                               json_array_size(tasks), timer);
            g_usleep((gulong)(pause * G_USEC_PER_SEC));
            queued = sbatch_is_queued(job);
            g_autoptr(json_t) before = left;
            left = pool_unfinished(records, before);
        }
    }
    return TRUE;
}

static gboolean work_on(Lab *lab, const json_t *manifest, unsigned member, GError **error)
{
    g_autofree char *store = json_to_path(json_object_get(manifest, "store"));
    g_autofree char *folder = json_to_path(json_object_get(manifest, "records"));
    JSON_EACH (secret, json_object_get(manifest, "secrets")) {
        g_autofree char *path = json_to_path(secret);
        jail_hide(lab->jail, path);
    }
    if (!lab_use_store(lab, store, error) || !boundary_prove(lab->jail, error))
        return FALSE;
    Records records = {
        lab,
        folder,
        json_object_get(manifest, "keys"),
        {.submission = {.revision = json_string_value(json_object_get(manifest, "revision")),
                        .before = (gint64)json_get_number(manifest, "before")},
         .on = json_string_value(json_object_get(manifest, "on"))}};
    g_autoptr(json_t) share = json_array();
    JSON_EACH (task, json_object_get(manifest, "tasks")) {
        if (task_index % (size_t)json_get_number(manifest, "members") == member &&
            !records_are_complete(&records, task))
            json_array_append(share, task);
    }
    return pool_run(&records, share, error);
}

gboolean slurm_work(const char *manifest_path, unsigned member, GError **error)
{
    g_autoptr(json_t) manifest = json_load_file(manifest_path, 0, NULL);
    if (!json_is(manifest, "version", PERFGRADE_VERSION))
        return fault(error, FAULT_HOST,
                     "This node cannot read %s, or has another perfgrade; the batch folder must be "
                     "on a shared file system",
                     manifest_path);
    g_autofree char *file = json_to_path(json_object_get(manifest, "rubric"));
    g_autoptr(Rubric) rubric = grade_load_rubric(file, error);
    /* The keys were made for the rubric as it was when the job was submitted. */
    g_autofree char *digest =
        rubric ? document_digest(document_from_node(rubric->node, NULL)) : NULL;
    if (rubric && !json_is(manifest, "rubric_digest", digest))
        return fault(error, FAULT_STAFF, "%s has changed since this job was submitted", file);
    g_autoptr(Lab) lab = rubric ? lab_new(rubric, error) : NULL;
    return lab && work_on(lab, manifest, member, error);
}
