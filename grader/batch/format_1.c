#include "grader/batch/format_1.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/lab/keys.h"
#include "grader/measure/copy.h"
#include "grader/rubric/document.h"
#include "grader/workload/placeholders.h"

struct Format1 {
    const Records *records;
    const char *state;
    char *starter; /* its digest, as is the next */
    char *solution;
    GStrv keys;   /* by the check's index; made on first use, as are the next */
    char **reads; /* an entry may be NULL */
};

static void append_own(json_t *array, char *text)
{
    json_array_append_new(array, json_text(text));
    g_free(text);
}

static json_t *describe_build(Lab *lab, const BuildSpec *spec)
{
    const BuildSystem *system = build_system_of(spec);
    json_t *tools = json_pack("[s]", system->toolchain ? system->toolchain(&lab->builder) : "");
    for (Words name =
             (const char *const[]){"cc", "c++", "gcc", "g++", "clang", "ld", "make", "cmake", NULL};
         *name; name++)
        append_own(tools, key_of_program(lab->jail, *name));
    json_t *description = json_pack("[oo]", document_from_node(spec->node, NULL), tools);
    for (guint i = 0; i < lab->rubric->attachments->len; i++) {
        const Attachment *attachment = &g_array_index(lab->rubric->attachments, Attachment, i);
        g_autoptr(GPtrArray) names =
            node_is_within(attachment->node, spec->node) ? files_children(attachment->path) : NULL;
        for (guint name = 0; names && name < names->len; name++)
            json_array_append_new(description, json_text(names->pdata[name]));
    }
    return description;
}

static char *digest_of_named(const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return files_digest(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GPtrArray) names = files_children(folder);
    for (guint i = names->len; i-- > 0;) {
        if (strcmp(names->pdata[i], name) != 0 &&
            !(g_str_has_suffix(name, ".py") && g_str_has_suffix(names->pdata[i], ".py")))
            g_ptr_array_remove_index(names, i);
    }
    return files_digest(folder, names);
}

static json_t *describe_command(Lab *lab, const Workload *workload, Words command)
{
    g_auto(GStrv) filled =
        placeholders_fill(command, workload, lab_context(lab, workload).seed, NULL);
    json_t *description = json_from_strings((Words)filled);
    g_autoptr(GRegex) mention =
        g_regex_new("(\\{rubric\\}|\\{starter\\}|^\\.)/([^\\s;|&'\"<>]+)", G_REGEX_RAW, 0, NULL);
    for (char **word = filled; *word; word++) {
        g_auto(GStrv) parts = g_regex_split(mention, *word, 0);
        for (guint i = 1; i + 1 < g_strv_length(parts); i += 3) {
            g_autofree char *path = g_canonicalize_filename(
                parts[i + 1],
                strcmp(parts[i], "{starter}") == 0 ? lab->rubric->starter : lab->rubric->folder);
            append_own(description, digest_of_named(path));
        }
    }
    return description;
}

static json_t *describe_workload(const Format1 *old, const Workload *workload)
{
    Lab *lab = old->records->lab;
    g_autofree char *inputs = document_digest(
        json_pack("[ooo]", json_text(workload->name), json_text(workload->generate.dir),
                  describe_command(lab, workload, workload->generate.run)));
    g_auto(GStrv) settings = words_join(workload->args, workload->env);
    g_auto(GStrv) filled =
        placeholders_fill((Words)settings, workload, lab_context(lab, workload).seed, NULL);
    return json_pack("[[sooo]os]", inputs, json_from_strings((Words)filled),
                     document_from_node(workload->node, NULL),
                     document_from_node(node_get(lab->rubric->node, "compare"), NULL),
                     describe_command(lab, workload, workload->compare.checker), old->solution);
}

/* Format 1 did not record what a checker read, so it is tried once to find out. */
static void make_keys(Format1 *old)
{
    Lab *lab = old->records->lab;
    old->keys = g_new0(char *, lab->rubric->checks->len + 1);
    old->reads = g_new0(char *, lab->rubric->checks->len);
    old->solution = g_strdup(lab->solution ? key_of_sources(lab->solution) : "");
    for (guint i = 0; i < lab->rubric->checks->len; i++) {
        const Check *check = lab->rubric->checks->pdata[i];
        json_t *key = json_pack("[os]", key_measured_settings(check), old->starter);
        for (guint each = 0; each < check->builds->len; each++)
            json_array_append_new(key, describe_build(lab, check->builds->pdata[each]));
        for (guint each = 0; each < check->workloads->len; each++) {
            json_array_append_new(key, describe_workload(old, check->workloads->pdata[each]));
            copy_note_checker(lab, check->workloads->pdata[each]);
        }
        json_t *target = document_from_node(
            check->workloads->len ? node_get(lab->rubric->node, "target") : NULL, NULL);
        json_object_del(target, "host_key");
        json_array_append_new(key, target);
        old->keys[i] = document_digest(key);
        old->reads[i] = measure_store_reads(lab, NULL);
    }
}

Format1 *format_1_open(const Records *records, const char *state)
{
    g_autofree char *folder = g_build_filename(state, "evidence", NULL);
    return g_file_test(folder, G_FILE_TEST_IS_DIR)
               ? g_memdup2(&(Format1){.records = records, .state = state}, sizeof(Format1))
               : NULL;
}

void format_1_free(Format1 *old)
{
    for (guint i = 0; old->keys && old->keys[i]; i++)
        g_free(old->reads[i]);
    g_free(old->reads);
    g_strfreev(old->keys);
    g_free(old->starter);
    g_free(old->solution);
    g_free(old);
}

/* NULL for an error, and for what format 1 held against a student but the host may have caused. */
static Fact *fact_of(const char *id, const char *kind, json_t *stored)
{
    g_autoptr(GError) fault = NULL;
    if (!fault_from_json(stored, &fault))
        return json_is_object(stored) ? fact_new(id, kind, json_incref(stored), NULL) : NULL;
    gboolean is_doubtful = g_regex_match_simple(
        "SIG(KILL|TERM|INT|HUP)|Killed|could not be started|its reader|^The git repository",
        fault->message, 0, 0);
    return fault_kind(fault) == FAULT_STUDENT && !is_doubtful ? fact_new(id, kind, NULL, fault)
                                                              : NULL;
}

/* Keys do not tell whose facts they were. The last result does, and that it is this submission's.
 */
static Fact *find_outdated(const Check *check, json_t *stored, const json_t *last)
{
    const char *message = NULL;
    JSON_EACH (result, json_object_get(last, "checks"))
        message = json_is(result, "id", check->id) ? json_get_text(result, "message") : message;
    const char *key;
    json_t *candidate;
    json_object_foreach (stored, key, candidate) {
        g_autoptr(Fact) fact =
            message ? fact_of(check->id, check->kind.schema->key, candidate) : NULL;
        g_auto(Verdict) verdict = {0};
        if (fact && fact->data)
            check_kind_of(check)->score(check->kind.settings, fact->data, &verdict);
        if (fact && g_strcmp0(fact->data ? verdict.message : fact->fault->message, message) == 0)
            return g_steal_pointer(&fact);
    }
    return NULL;
}

/* It recorded the machine only in words. `--on` must not find facts from this very one. */
static gboolean ran_elsewhere(const Lab *lab, const json_t *record)
{
    g_autoptr(json_t) here = host_describe();
    return lab->options.on && g_strcmp0(lab->options.on, lab->rubric->target.ssh) != 0 &&
           json_equal(here, json_object_get(record, "host"));
}

gboolean format_1_migrate(Format1 *old, Task *task, const char *id, const char *content,
                          GError **error)
{
    Lab *lab = old->records->lab;
    if (!old->starter)
        old->starter = files_digest(lab->starter->tree, NULL);
    g_autofree char *name = document_digest(json_pack("[ss]", content, old->starter));
    g_autofree char *record_path = g_strdup_printf("%s/evidence/%s.json", old->state, name);
    g_autofree char *last_path = g_strdup_printf("%s/last/%s.json", old->state, id);
    g_autoptr(json_t) record = json_load_file(record_path, 0, NULL);
    g_autoptr(json_t) last = record ? json_load_file(last_path, 0, NULL) : NULL;
    g_autoptr(json_t) opened = json_pack("{sO*}", "sources", json_object_get(record, "sources"));
    json_t *unopened = json_object_get(record, "fault");
    Fact *opening = record ? fact_of(EVIDENCE_OPENING, "", unopened ? unopened : opened) : NULL;
    if (!opening)
        return TRUE;
    task->salt = g_strdup("");
    lab_set_salt(lab, "");
    if (!old->keys)
        make_keys(old);
    opening->key = g_strdup(key_of_starter(lab));
    opening->machine = json_pack("{sO* sO*}", "host", json_object_get(record, "host"), "sandbox",
                                 json_object_get(record, "sandbox"));
    json_array_extend(opening->notes, json_object_get(record, "notes"));
    g_autoptr(GPtrArray) facts = g_ptr_array_new_with_free_func((GDestroyNotify)fact_unref);
    g_ptr_array_add(facts, opening);
    json_t *stored = json_object_get(record, "checks");
    gboolean is_other_machine = lab->options.on && ran_elsewhere(lab, record);
    for (guint i = 0; i < lab->rubric->checks->len; i++) {
        const Check *check = lab->rubric->checks->pdata[i];
        Fact *fact =
            fact_of(check->id, check->kind.schema->key, json_object_get(stored, old->keys[i]));
        if (fact && !(is_other_machine && check->workloads->len)) {
            fact->key = g_strdup(records_keys(old->records, "")[i]);
            fact->reads = g_strdup(old->reads[i]);
        }
        if (fact || (fact = find_outdated(check, stored, last)))
            g_ptr_array_add(facts, fact);
    }
    return records_write(old->records, task, facts, error);
}
