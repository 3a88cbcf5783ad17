#include "grader/measure/prepare.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/lab/keys.h"
#include "grader/measure/target.h"
#include "grader/rubric/document.h"
#include "grader/workload/placeholders.h"

GArray *prepare_list_runs(const Check *check)
{
    const CheckKind *kind = check_kind_of(check);
    const GArray *counts = kind->core_counts ? kind->core_counts(check->kind.settings) : NULL;
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Workload));
    for (guint i = 0; i < check->workloads->len; i++) {
        Workload workload = *(const Workload *)check->workloads->pdata[i];
        for (guint count = 0; count < (counts ? counts->len : 1); count++) {
            workload.cores = counts ? g_array_index(counts, unsigned, count) : workload.cores;
            g_array_append_val(runs, workload);
        }
    }
    return runs;
}

static gboolean prepare_check(Lab *lab, const Check *check, gboolean runs_here, GError **error)
{
    const CheckKind *kind = check_kind_of(check);
    g_autoptr(GArray) runs = prepare_list_runs(check);
    for (guint i = 0; i < runs->len; i++) {
        const Workload *workload = &g_array_index(runs, Workload, i);
        const GPtrArray *expected = NULL;
        runs_here &= workload->cores <= host_cores();
        if (!lab_inputs(lab, workload, error) ||
            (runs_here && !kind->ignores_output && !lab_expected(lab, workload, &expected, error)))
            return FALSE;
    }
    if (runs->len > 0 && !runs_here)
        return TRUE;
    for (guint i = 0; lab->solution && i < check->builds->len; i++) {
        if (!project_build(lab->solution, check->builds->pdata[i], error))
            return FALSE;
    }
    return !kind->prepare || kind->prepare(lab, check->kind.settings, error);
}

gboolean prepare_lab(Lab *lab, gboolean runs_here, GError **error)
{
    runs_here = runs_here && target_check_host(&lab->rubric->target, NULL);
    for (guint i = 0; i < lab->rubric->checks->len; i++) {
        if (!prepare_check(lab, lab->rubric->checks->pdata[i], runs_here, error))
            return FALSE;
    }
    return TRUE;
}

char *prepare_attach(const Lab *lab, guint index, const char *folder, GError **error)
{
    const Attachment *attachment = &g_array_index(lab->rubric->attachments, Attachment, index);
    const char *source = attachment->path;
    gboolean is_tree = !attachment->node->parent->parent;
    g_autofree char *relative =
        is_tree ? g_strdup(attachment->node->key) : g_strdup_printf("attached/%u", index);
    if (is_tree)
        source = strcmp(relative, "starter") == 0 ? lab->starter->tree : lab->solution->tree;
    g_autofree char *copy = g_build_filename(folder, relative, NULL);
    gboolean copied = g_file_test(source, G_FILE_TEST_IS_DIR)
                          ? files_copy_tree(source, copy, FILES_FOLLOW_LINKS, error)
                          : files_make_parents(copy, error) && files_copy(source, copy, error);
    return copied ? g_steal_pointer(&relative) : NULL;
}

/* A program may read what lies beside it. In the rubric's own folder, that means its siblings
 * that are no archives: bundles and submissions end up there too. */
static gboolean copy_named_file(const Rubric *rubric, const char *path, const char *folder,
                                GError **error)
{
    const char *relative = files_relative_to(rubric->folder, path);
    if (files_relative_to(rubric->starter, path))
        return TRUE;
    if (!relative)
        return fault(
            error, FAULT_STAFF,
            "%s lies outside the rubric's folder, so it cannot be taken along; move it there",
            path);
    g_autofree char *top = g_strndup(relative, strcspn(relative, "/"));
    g_autoptr(GPtrArray) names = files_children(rubric->folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *from = g_build_filename(rubric->folder, name, NULL);
        g_autofree char *to = g_build_filename(folder, name, NULL);
        gboolean is_named = strcmp(name, top) == 0;
        gboolean is_sibling =
            !strchr(relative, '/') &&
            g_regex_match_simple("\\.(py|sh|txt|json|csv|dat|in|awk|pl)$", name, G_REGEX_RAW, 0);
        if (g_file_test(from, G_FILE_TEST_IS_DIR)
                ? is_named && !files_copy_tree(from, to, FILES_FOLLOW_LINKS, error)
                : (is_named || is_sibling) && !files_copy(from, to, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean copy_workload(Lab *lab, const Workload *workload, const char *folder,
                              GError **error)
{
    g_auto(GStrv) commands = words_join(workload->generate.run, workload->compare.checker);
    g_autoptr(GPtrArray) named = placeholders_named_files(lab->rubric, (Words)commands);
    for (guint i = 0; i < named->len; i++) {
        if (!copy_named_file(lab->rubric, named->pdata[i], folder, error))
            return FALSE;
    }
    const char *inputs = lab_inputs(lab, workload, error);
    g_autofree char *key = key_of_inputs(lab, workload);
    g_autofree char *stored = g_build_filename(folder, PREPARE_STORE, "inputs", key, NULL);
    return inputs && (g_file_test(stored, G_FILE_TEST_EXISTS) ||
                      files_copy_tree(inputs, stored, FILES_FOLLOW_LINKS | FILES_SHARE, error));
}

static json_t *copy_attachments(const Lab *lab, const char *folder, gboolean with_ssh,
                                GError **error)
{
    const Rubric *rubric = lab->rubric;
    g_autoptr(GHashTable) moved = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < rubric->attachments->len; i++) {
        const Node *node = g_array_index(rubric->attachments, Attachment, i).node;
        if (!with_ssh && node->parent == node_get(rubric->node, "target"))
            continue;
        char *relative = prepare_attach(lab, i, folder, error);
        if (!relative)
            return NULL;
        g_hash_table_insert(moved, (gpointer)node, relative);
    }
    json_t *document = document_from_node(rubric->node, moved);
    json_object_set_new(document, "name", json_text(rubric->name));
    for (Words key = (const char *const[]){"ssh", "key", "ssh_config", NULL}; !with_ssh && *key;
         key++)
        json_object_del(json_object_get(document, "target"), *key);
    return document;
}

gboolean prepare_copy(Lab *lab, const char *folder, gboolean with_ssh, json_t *more, GError **error)
{
    g_autoptr(json_t) document = copy_attachments(lab, folder, with_ssh, error);
    for (guint i = 0; document && i < lab->rubric->checks->len; i++) {
        g_autoptr(GArray) runs = prepare_list_runs(lab->rubric->checks->pdata[i]);
        for (guint run = 0; run < runs->len; run++) {
            if (!copy_workload(lab, &g_array_index(runs, Workload, run), folder, error))
                return FALSE;
        }
    }
    json_object_update_missing(document, more);
    g_autofree char *rubric = g_build_filename(folder, "rubric.yaml", NULL);
    g_autofree char *secret = g_build_filename(folder, "secret", NULL);
    return document &&
           document_save(document, "A copy that perfgrade wrote. Edit the original.", rubric,
                         error) &&
           files_write(secret, lab->secret, strlen(lab->secret), error);
}
