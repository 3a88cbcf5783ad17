#include "grader/batch/records.h"

#include "grader/base/fault.h"
#include "grader/rubric/document.h"
#include "grader/score/score.h"

json_t *records_task_for(const Records *records, const char *path, const char *const *real_folders,
                         const char *starter_digest)
{
    Submission submission = records->request.submission;
    submission.path = path;
    g_autofree char *content = intake_digest(&submission, real_folders);
    g_autofree char *name = document_digest(json_pack("[ss]", content, starter_digest));
    return json_pack("{so ss}", "path", json_from_path(path), "record", name);
}

static char *path_of(const Records *records, const json_t *task)
{
    return g_strdup_printf("%s/%s.json", records->folder, json_get_text(task, "record"));
}

/* One that cannot be read is as good as none. */
static json_t *read_record(const Records *records, const json_t *task)
{
    g_autofree char *path = path_of(records, task);
    g_autoptr(GBytes) bytes = files_map(path, NULL);
    g_autoptr(json_t) record = json_from_bytes(bytes);
    if (json_get_number(record, "format") == 1 &&
        json_is_object(json_object_get(record, "checks")) &&
        json_is_array(json_object_get(record, "notes")))
        return g_steal_pointer(&record);
    return json_pack("{si s{} s[]}", "format", 1, "checks", "notes");
}

static json_t *evidence_in(const Records *records, json_t *record)
{
    json_t *evidence = json_copy(record);
    json_t *by_id = json_object();
    const char *id;
    json_t *key;
    json_object_foreach (records->keys, id, key)
        json_object_set(by_id, id,
                        json_object_get(json_object_get(record, "checks"), json_as_text(key)));
    json_object_set_new(evidence, "checks", by_id);
    return evidence;
}

json_t *records_load(const Records *records, const json_t *task)
{
    g_autoptr(json_t) record = read_record(records, task);
    return evidence_in(records, record);
}

static gboolean may_pass(const json_t *evidence)
{
    return json_object_get(evidence, "fault") && !json_is(evidence, "fault", "student");
}

/* The evidence by id that stands as it is. */
static json_t *settled_part(const Rubric *rubric, const json_t *measured)
{
    json_t *known = json_object();
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        const CheckKind *kind = check_kind_of(check);
        json_t *evidence = json_object_get(measured, check->id);
        gboolean open = evidence && !json_object_get(evidence, "fault") && kind->wants_more &&
                        kind->wants_more(check->kind.settings, evidence);
        if (!may_pass(evidence) && !open)
            json_object_set(known, check->id, evidence);
    }
    return known;
}

gboolean records_are_complete(const Records *records, const json_t *task)
{
    g_autoptr(json_t) evidence = records_load(records, task);
    g_autoptr(json_t) known =
        settled_part(records->lab->rubric, json_object_get(evidence, "checks"));
    const json_t *unopened = json_object_get(evidence, "fault");
    return unopened ? !may_pass(unopened) : !score_awaits_evidence(records->lab->rubric, known);
}

typedef struct {
    const Records *records;
    const json_t *task;
    json_t *record;
    GError *failure;
} Saver;

static void add_new_notes(json_t *notes, const json_t *more)
{
    JSON_EACH (note, more) {
        gboolean known = FALSE;
        JSON_EACH (old, notes)
            known |= json_equal(old, note);
        if (!known)
            json_array_append(notes, note);
    }
}

static void save(const json_t *evidence, const Check *check G_GNUC_UNUSED, void *data)
{
    Saver *saver = data;
    json_t *stored = json_object_get(saver->record, "checks");
    const char *id;
    json_t *measured;
    json_object_foreach (json_object_get(evidence, "checks"), id, measured) {
        const char *key = json_get_text(saver->records->keys, id);
        /* Pairs that were measured are worth more than a failed attempt to add to them. */
        if (!may_pass(measured) || !json_object_get(stored, key) ||
            may_pass(json_object_get(stored, key)))
            json_object_set(stored, key, measured);
    }
    add_new_notes(json_object_get(saver->record, "notes"), json_object_get(evidence, "notes"));
    json_object_del(saver->record, "fault");
    for (Words key = (const char *const[]){"fault", "host", "sandbox", "sources", NULL}; *key;
         key++)
        json_object_set(saver->record, *key, json_object_get(evidence, *key));
    g_autofree char *path = path_of(saver->records, saver->task);
    g_clear_error(&saver->failure);
    json_save(path, saver->record, SAVE_DURABLY, &saver->failure);
}

gboolean records_measure(const Records *records, const json_t *task, GError **error)
{
    g_autoptr(json_t) record = read_record(records, task);
    g_autoptr(json_t) stored = evidence_in(records, record);
    g_autoptr(json_t) known = settled_part(records->lab->rubric, json_object_get(stored, "checks"));
    g_autofree char *path = json_to_path(json_object_get(task, "path"));
    Saver saver = {records, task, record, NULL};
    GradeRequest request = records->request;
    request.submission.path = path;
    request.guarded = TRUE;
    request.known = known;
    request.earlier = json_object_get(stored, "checks");
    request.on_check = save;
    request.data = &saver;
    g_autoptr(json_t) evidence = grade_measure(records->lab, &request, error);
    if (evidence)
        save(evidence, NULL, &saver);
    if (saver.failure)
        g_propagate_error(error, saver.failure);
    return evidence && !saver.failure;
}
