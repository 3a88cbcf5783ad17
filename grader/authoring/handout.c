#include "grader/authoring/handout.h"

#include "grader/base/fault.h"
#include "grader/build/region_library.h"
#include "grader/measure/copy.h"
#include "grader/measure/prepare.h"
#include "grader/rubric/document.h"
#include "grader/score/disclose.h"
#include "grader/workload/judge.h"

typedef struct {
    Lab *lab;
    const char *inner; /* HANDOUT_FOLDER in the handout being written */
    json_t *original;  /* the whole rubric */
    json_t *workloads; /* the public ones so far */
} Handout;

static void fill_in_seed(json_t *value, guint32 seed)
{
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        fill_in_seed(member, seed);
    JSON_EACH (item, value)
        fill_in_seed(item, seed);
    g_autoptr(GString) text = g_string_new(json_as_text(value));
    g_autofree char *number = g_strdup_printf("%u", seed);
    if (g_string_replace(text, "{seed}", number, 0))
        json_string_set(value, text->str);
}

static gboolean publish_run(Handout *handout, const Workload *workload, gboolean with_expected,
                            GError **error)
{
    Lab *lab = handout->lab;
    g_autofree char *name = g_uri_escape_string(workload->name, NULL, FALSE);
    g_autofree char *inputs_copy =
        g_strdup_printf("%s/inputs/for-%s/%u", handout->inner, name, workload->cores);
    g_autofree char *expected_copy =
        g_strdup_printf("%s/expected/for-%s/%u", handout->inner, name, workload->cores);
    const Inputs *inputs = lab_inputs(lab, workload, error);
    const GPtrArray *expected = NULL;
    if (!inputs || !files_copy_tree(inputs->folder, inputs_copy, FILES_FOLLOW_LINKS, error) ||
        (with_expected && !lab_expected(lab, workload, &expected, error)) ||
        (expected && !judge_write_outputs(expected_copy, expected, error)))
        return FALSE;

    json_t *entry =
        json_object_get(json_object_get(handout->original, "workloads"), workload->name);
    json_object_set(handout->workloads, workload->name, entry);
    fill_in_seed(entry, lab_context(lab, workload).seed);
    /* git keeps no empty folder. */
    g_autoptr(GPtrArray) files = files_list(inputs->folder);
    disclose_workload(workload, entry);
    if (files->len > 0)
        json_object_set_new(entry, "generate",
                            json_pack("[ssos]", "cp", "-R",
                                      json_sprintf("{rubric}/inputs/for-%s/{cores}/.", name), "."));
    if (expected) {
        json_t *status = json_object_get(json_object_get(entry, "expect"), "status");
        json_object_set_new(entry, "expect",
                            json_pack("{so sO*}", "folder", json_sprintf("expected/for-%s", name),
                                      "status", status));
    }
    return TRUE;
}

static gboolean publish_check(Handout *handout, const Check *check, json_t *entry, GError **error)
{
    if (disclose_check(check, entry) == PUBLIC_NOT)
        return TRUE;
    g_autoptr(GArray) runs = prepare_list_runs(check);
    for (guint i = 0; i < runs->len; i++) {
        const Workload *workload = &g_array_index(runs, Workload, i);
        gboolean with_expected =
            !check_kind_of(check)->ignores_output && !workload->compare.checker;
        if (disclose_is_public(check, workload) &&
            !publish_run(handout, workload, with_expected, error))
            return FALSE;
    }
    return TRUE;
}

/* Only the starter, and what its builds need. */
static json_t *copy_public_attachments(const Lab *lab, const char *inner, GError **error)
{
    const Rubric *rubric = lab->rubric;
    g_autoptr(GHashTable) moved = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < rubric->attachments->len; i++) {
        const Node *node = g_array_index(rubric->attachments, Attachment, i).node;
        if (node != node_get(rubric->node, "starter") &&
            !node_is_within(node, node_get(rubric->node, "builds")))
            continue;
        char *relative = copy_attachment(lab, i, inner, error);
        if (!relative)
            return NULL;
        g_hash_table_insert(moved, (gpointer)node, relative);
    }
    return document_from_node(rubric->node, moved);
}

static gboolean write_public_rubric(Lab *lab, const char *inner, GError **error)
{
    const Rubric *rubric = lab->rubric;
    g_autoptr(json_t) original = copy_public_attachments(lab, inner, error);
    g_autoptr(json_t) workloads = json_object();
    Handout handout = {lab, inner, original, workloads};
    json_t *checks = json_object_get(original, "checks");
    for (guint i = 0; original && i < rubric->checks->len; i++) {
        if (!publish_check(&handout, rubric->checks->pdata[i], json_array_get(checks, i), error))
            return FALSE;
    }
    const char *rust =
        rubric->rust || !lab->builder.rust ? rubric->rust : lab->builder.rust->version;
    json_t *compare = rubric->compare.checker ? NULL : json_object_get(original, "compare");
    /* Built from what may be public, so that a key added later stays private until listed here. */
    g_autoptr(json_t) public =
        json_pack("{ss so ss so* sO* sO* sO sO*}", "format", "1", "name", json_text(rubric->name),
                  "starter", "starter", "rust", rust && !strchr(rust, '-') ? json_text(rust) : NULL,
                  "builds", json_object_get(original, "builds"), "compare", compare, "workloads",
                  workloads, "checks", checks);
    g_autofree char *path = g_build_filename(inner, "rubric.yaml", NULL);
    return original &&
           document_save(public, "What `perfgrade check` reads. The real grader has its own copy.",
                         path, error);
}

static gboolean write_text(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) || files_write(path, text, strlen(text), error);
}

static gboolean write_markers(const Lab *lab, const char *folder, const char *inner, GError **error)
{
    g_autofree char *toolchain = g_strdup_printf("[toolchain]\nchannel = \"%s\"\n",
                                                 lab->rubric->rust ? lab->rubric->rust : "");
    return write_text(inner, ".gitignore", "!*\n", error) &&
           write_text(inner, ".gitattributes", "* -text\n", error) &&
           write_text(inner, "Cargo.toml",
                      "# A folder with a manifest of its own is one that `cargo package` leaves "
                      "out.\n[workspace]\n",
                      error) &&
           (!lab->rubric->rust || write_text(folder, "rust-toolchain.toml", toolchain, error));
}

static gboolean check_layout(const Rubric *rubric, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) present = files_children(folder);
    if (files_relative_to(rubric->starter, rubric->file) ||
        (rubric->solution && files_relative_to(rubric->starter, rubric->solution)))
        return node_fault(node_get(rubric->node, "starter"), error,
                          "holds the rubric or the solution, which students would get with it");
    if (present->len == 0)
        return TRUE;
    fault(error, FAULT_STAFF, "%s is not empty", folder);
    return fault_hint(error, "Name a new folder with -o.");
}

gboolean handout_write(const Rubric *rubric, const char *folder, GError **error)
{
    g_autoptr(Lab) lab =
        lab_open(rubric, &(LabOptions){.secret = "public", .own_code = TRUE}, error);
    if (!lab)
        return FALSE;
    g_autofree char *draft = jail_private_path(lab->jail, "handout");
    g_autofree char *inner = g_build_filename(draft, HANDOUT_FOLDER, NULL);
    return check_layout(lab->rubric, folder, error) &&
           files_copy_tree(lab->starter->tree, draft, FILES_COPY, error) &&
           region_library_add_header(lab->starter->tree, draft, error) &&
           region_library_add_module(lab->starter->tree, draft, error) &&
           write_public_rubric(lab, inner, error) && write_markers(lab, draft, inner, error) &&
           files_copy_tree(draft, folder, FILES_COPY, error);
}

char *handout_find(const char *path)
{
    g_autofree char *folder = files_real_path(path);
    if (files_is_beneath(folder, HANDOUT_FOLDER "/rubric.yaml"))
        return g_steal_pointer(&folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) == 0 ? NULL : handout_find(parent);
}
