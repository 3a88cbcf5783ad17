#include "grader/batch/records.h"

#include "grader/base/fault.h"
#include "grader/lab/keys.h"
#include "grader/measure/prepare.h"
#include "grader/rubric/document.h"

enum { RECORD_FORMAT = 2 };

void task_free(Task *task)
{
    g_free(task->path);
    g_free(task->stamp);
    g_strfreev(task->opened);
    g_free(task->record);
    g_free(task->salt);
    g_free(task);
}

GStrv records_describe_hosts(Lab *lab, const char *machine)
{
    GStrv hosts = g_new0(char *, lab->rubric->checks->len + 1);
    for (guint i = 0; i < lab->rubric->checks->len; i++) {
        const Check *check = lab->rubric->checks->pdata[i];
        gboolean runs_program = check->workloads->len > 0;
        g_autofree char *tools =
            runs_program && lab->options.on ? g_strdup("") : key_of_tools(lab, check);
        hosts[i] = g_strconcat(tools, runs_program ? machine : "", NULL);
    }
    return hosts;
}

Records *records_open(Lab *lab, const char *state, Submission source, GStrv hosts)
{
    Records records = {
        lab,
        g_build_filename(state, "facts", NULL),
        source,
        hosts,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&records, sizeof records);
}

Words records_keys(const Records *records, const char *salt)
{
    const GPtrArray *checks = records->lab->rubric->checks;
    GStrv keys = g_hash_table_lookup(records->keys, salt);
    if (keys)
        return (Words)keys;
    keys = g_new0(char *, checks->len + 1);
    lab_set_salt(records->lab, salt);
    for (guint i = 0; i < checks->len; i++) {
        g_autoptr(GArray) runs = prepare_list_runs(checks->pdata[i]);
        g_autofree char *in_lab = key_of_check(records->lab, checks->pdata[i], runs);
        keys[i] = document_digest(json_pack("[ss]", in_lab, records->hosts[i]));
    }
    g_hash_table_insert(records->keys, g_strdup(salt), keys);
    return (Words)keys;
}

void records_free(Records *records)
{
    g_free(records->folder);
    g_strfreev(records->hosts);
    g_hash_table_unref(records->keys);
    g_hash_table_unref(records->checked);
    g_free(records);
}

static char *path_of(const Records *records, const Task *task)
{
    return g_strdup_printf("%s/%s.json", records->folder, task->record);
}

static json_t *read_record(const Records *records, const Task *task)
{
    g_autofree char *path = path_of(records, task);
    g_autoptr(GBytes) bytes = files_map(path, NULL);
    g_autoptr(json_t) record = json_from_bytes(bytes);
    return json_get_number(record, "format") == RECORD_FORMAT ? g_steal_pointer(&record) : NULL;
}

char *records_read_salt(const Records *records, const Task *task)
{
    g_autoptr(json_t) record = read_record(records, task);
    return record ? g_strdup(json_get_text(record, "salt")) : NULL;
}

/* What cannot be read is as good as never measured. */
static GPtrArray *read_facts(const Records *records, const Task *task)
{
    g_autoptr(json_t) record = read_record(records, task);
    GPtrArray *facts = g_ptr_array_new_with_free_func((GDestroyNotify)fact_unref);
    JSON_EACH (stored, json_object_get(record, "facts")) {
        Fact *fact = fact_from_json(stored);
        if (fact)
            g_ptr_array_add(facts, fact);
    }
    return facts;
}

gboolean records_write(const Records *records, const Task *task, const GPtrArray *facts,
                       GError **error)
{
    g_autofree char *path = path_of(records, task);
    g_autoptr(json_t) record =
        json_pack("{si ss s[]}", "format", RECORD_FORMAT, "salt", task->salt, "facts");
    for (guint i = 0; i < facts->len; i++)
        json_array_append_new(json_object_get(record, "facts"), fact_to_json(facts->pdata[i]));
    return json_save(path, record, SAVE_DURABLY, error);
}

static gboolean is_current(const Records *records, const Fact *fact)
{
    if (!fact->key || !fact->reads || !fact_is_sound(fact))
        return fact->key != NULL;
    if (!g_hash_table_contains(records->checked, fact->reads)) {
        g_autoptr(json_t) list = store_load(records->lab->store, STORE_READS, fact->reads);
        g_hash_table_insert(records->checked, g_strdup(fact->reads),
                            GINT_TO_POINTER(reads_hold(records->lab->reads, list)));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(records->checked, fact->reads));
}

static void choose(Evidence *evidence, const char *id, const char *kind, Fact *current)
{
    const Fact *outdated = g_hash_table_lookup(evidence->outdated, id);
    if (current)
        evidence_set(evidence, id, fact_ref(current));
    if (outdated && strcmp(outdated->kind, kind) != 0)
        g_hash_table_remove(evidence->outdated, id);
}

/* Shows only if measuring again did not replace it, so the file changed during this batch. */
static Fact *explain_change(const Fact *fact)
{
    g_autoptr(GError) error = NULL;
    fault(&error, FAULT_STAFF, "A file that the checker reads changed while the batch ran");
    fault_hint(&error, "Run the batch again. A checker must not rewrite a file that it reads.");
    return fact_new(fact->check, fact->kind, NULL, error);
}

/* A fact is found by its key, so a check that was only given another id keeps it. */
static Evidence *evidence_of(const Records *records, const Task *task, const GPtrArray *facts)
{
    Words keys = records_keys(records, task->salt);
    Evidence *evidence = evidence_new();
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)fact_unref);
    for (guint i = 0; i < facts->len; i++) {
        Fact *fact = facts->pdata[i];
        if (is_current(records, fact))
            g_hash_table_insert(by_key, fact->key, fact_ref(fact));
        else if (fact->key && !g_hash_table_contains(by_key, fact->key))
            g_hash_table_insert(by_key, fact->key, explain_change(fact));
        if (fact_is_sound(fact))
            g_hash_table_insert(evidence->outdated, g_strdup(fact->check), fact_ref(fact));
    }
    choose(evidence, EVIDENCE_OPENING, "",
           g_hash_table_lookup(by_key, key_of_starter(records->lab)));
    for (guint i = 0; i < records->lab->rubric->checks->len; i++) {
        const Check *check = records->lab->rubric->checks->pdata[i];
        choose(evidence, check->id, check->kind.schema->key, g_hash_table_lookup(by_key, keys[i]));
    }
    return evidence;
}

Evidence *records_load(const Records *records, const Task *task)
{
    g_autoptr(GPtrArray) facts = read_facts(records, task);
    return evidence_of(records, task, facts);
}

gboolean records_forget(const Records *records, const Task *task, GError **error)
{
    g_autoptr(GPtrArray) facts = read_facts(records, task);
    for (guint i = 0; i < facts->len; i++)
        g_clear_pointer(&((Fact *)facts->pdata[i])->key, g_free);
    return records_write(records, task, facts, error);
}

GPtrArray *records_unfinished(const Records *records, const GPtrArray *tasks)
{
    GPtrArray *left = g_ptr_array_new();
    for (guint i = 0; i < tasks->len; i++) {
        Task *task = tasks->pdata[i];
        g_autoptr(Evidence) evidence = records_load(records, task);
        if (!measure_is_complete(records->lab->rubric, evidence, (Words)task->opened))
            g_ptr_array_add(left, task);
    }
    return left;
}

typedef struct {
    const Records *records;
    const Task *task;
    GPtrArray *facts;
    GError *failure;
} Saver;

/* An error does not take the place of a sound fact, which may yet be kept. Checks with the same
 * settings have the same key, and each keeps its own last fact. */
static void add_if_new(GPtrArray *facts, Fact *fact, const char *key)
{
    if (!fact || fact->key)
        return;
    fact->key = g_strdup(key);
    for (guint i = facts->len; i-- > 0;) {
        const Fact *old = facts->pdata[i];
        if (strcmp(old->check, fact->check) == 0 &&
            (!fact_is_sound(old) ||
             (fact_is_sound(fact) && (!old->key || strcmp(old->key, key) == 0))))
            g_ptr_array_remove_index(facts, i);
    }
    g_ptr_array_add(facts, fact_ref(fact));
}

static void save(const Evidence *evidence, const Check *measured G_GNUC_UNUSED, void *data)
{
    Saver *saver = data;
    Lab *lab = saver->records->lab;
    add_if_new(saver->facts, evidence_get(evidence, EVIDENCE_OPENING), key_of_starter(lab));
    for (guint i = 0; i < lab->rubric->checks->len; i++)
        add_if_new(saver->facts,
                   evidence_get(evidence, ((const Check *)lab->rubric->checks->pdata[i])->id),
                   records_keys(saver->records, saver->task->salt)[i]);
    g_clear_error(&saver->failure);
    records_write(saver->records, saver->task, saver->facts, &saver->failure);
}

gboolean records_measure(const Records *records, const Task *task, GError **error)
{
    g_autoptr(GPtrArray) facts = read_facts(records, task);
    g_autoptr(Evidence) evidence = evidence_of(records, task, facts);
    Saver saver = {records, task, facts, NULL};
    MeasureRequest request = {.submission = records->source,
                              .stamp = task->stamp,
                              .salt = task->salt,
                              .opened = (Words)task->opened,
                              .on_fact = save,
                              .data = &saver};
    request.submission.path = task->path;
    measure_submission(records->lab, &request, evidence);
    if (saver.failure)
        g_propagate_error(error, saver.failure);
    return !saver.failure;
}
