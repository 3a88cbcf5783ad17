#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/batch/pool.h"
#include "grader/batch/sbatch.h"
#include "grader/rubric/document.h"

/* The array stays below the size that sites usually allow. */
enum { MOST_MEMBERS = 200, ATTEMPTS = 3 };

static const double first_poll_seconds = 0.25;
static const double longest_poll_seconds = 15;

static json_t *manifest_of(const Records *records, const GPtrArray *tasks, const char *state,
                           size_t members)
{
    const Lab *lab = records->lab;
    json_t *listed = json_array();
    for (guint i = 0; i < tasks->len; i++) {
        const Task *task = tasks->pdata[i];
        json_array_append_new(listed, json_pack("{ss so ss so ss}", "salt", task->salt, "path",
                                                json_from_path(task->path), "stamp", task->stamp,
                                                "opened", json_from_strings((Words)task->opened),
                                                "record", task->record));
    }
    json_t *hidden = json_array();
    for (Words path = lab->options.hidden; *path; path++)
        json_array_append_new(hidden, json_from_path(*path));
    g_autofree char *digest = document_digest(document_from_node(lab->rubric->node, NULL));
    return json_pack("{ss ss so so so so so sI so* sI so*}", "version", PERFGRADE_VERSION,
                     "rubric_digest", digest, "rubric", json_from_path(lab->rubric->file), "state",
                     json_from_path(state), "hidden", hidden, "hosts",
                     json_from_strings((Words)records->hosts), "tasks", listed, "members",
                     (json_int_t)members, "revision", json_text(records->source.revision), "before",
                     (json_int_t)records->source.before, "on", json_text(lab->options.on));
}

static SbatchJob *submit(const Records *records, const GPtrArray *tasks, const char *state,
                         Words options, GError **error)
{
    size_t members = MIN(tasks->len, MOST_MEMBERS);
    g_autofree char *manifest_path = g_strdup_printf("%s/slurm/%08x.json", state, g_random_int());
    g_autoptr(json_t) manifest = manifest_of(records, tasks, state, members);
    if (!json_save(manifest_path, manifest, SAVE_DURABLY, error))
        return NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(manifest_path);
    return sbatch_submit((const char *const[]){self, "task", manifest_path, NULL},
                         (unsigned)members, folder, options, error);
}

gboolean slurm_run(const Records *records, const GPtrArray *tasks, const char *state, Words options,
                   GError **error)
{
    g_autoptr(GPtrArray) left = records_unfinished(records, tasks);
    g_autoptr(GTimer) timer = g_timer_new();
    if (left->len > 0)
        pool_prepare(records, left->pdata[0]);
    for (int attempt = 0; attempt < ATTEMPTS && left->len > 0; attempt++) {
        g_autoptr(SbatchJob) job = submit(records, left, state, options, error);
        if (!job)
            return FALSE;
        progress_clear();
        g_printerr("Slurm job %s has %u submissions. Its logs are in %s/slurm.\n", job->id,
                   left->len, state);
        double pause = first_poll_seconds;
        for (gboolean queued = TRUE; queued; pause = MIN(pause * 1.2, longest_poll_seconds)) {
            pool_show_progress(tasks->len - left->len, tasks->len, timer);
            g_usleep((gulong)(pause * G_USEC_PER_SEC));
            queued = sbatch_is_queued(job);
            g_autoptr(GPtrArray) before = left;
            left = records_unfinished(records, before);
        }
    }
    return TRUE;
}

static gboolean work_on(const Rubric *rubric, const json_t *manifest, unsigned member,
                        GError **error)
{
    g_autofree char *state = json_to_path(json_object_get(manifest, "state"));
    g_autofree char *store = g_build_filename(state, "store", NULL);
    g_auto(GStrv) hidden = g_new0(char *, json_array_size(json_object_get(manifest, "hidden")) + 1);
    JSON_EACH (path, json_object_get(manifest, "hidden"))
        hidden[path_index] = json_to_path(path);
    LabOptions options = {.store = store,
                          .on = json_string_value(json_object_get(manifest, "on")),
                          .hidden = (Words)hidden};
    g_autoptr(Lab) lab = lab_open(rubric, &options, error);
    if (!lab)
        return FALSE;
    Submission source = {.revision = json_string_value(json_object_get(manifest, "revision")),
                         .before = (gint64)json_get_number(manifest, "before")};
    g_autoptr(Records) records =
        records_open(lab, state, source, json_to_strings(json_object_get(manifest, "hosts")));
    g_autoptr(GPtrArray) share = g_ptr_array_new_with_free_func((GDestroyNotify)task_free);
    JSON_EACH (listed, json_object_get(manifest, "tasks")) {
        if (listed_index % (size_t)json_get_number(manifest, "members") != member)
            continue;
        Task task = {
            json_to_path(json_object_get(listed, "path")), g_strdup(json_get_text(listed, "stamp")),
            json_to_strings(json_object_get(listed, "opened")),
            g_strdup(json_get_text(listed, "record")), g_strdup(json_get_text(listed, "salt"))};
        g_ptr_array_add(share, g_memdup2(&task, sizeof task));
    }
    g_autoptr(GPtrArray) left = records_unfinished(records, share);
    return pool_run(records, left, error);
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
    g_autoptr(Rubric) rubric = check_load_rubric(file, error);
    /* The hosts were listed for the rubric as it was when the job was submitted. */
    g_autofree char *digest =
        rubric ? document_digest(document_from_node(rubric->node, NULL)) : NULL;
    if (rubric && !json_is(manifest, "rubric_digest", digest))
        return fault(error, FAULT_STAFF, "%s has changed since this job was submitted", file);
    return rubric && work_on(rubric, manifest, member, error);
}
