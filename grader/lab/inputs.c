/* The part of lab.h that generates inputs. */
#include "grader/base/progress.h"
#include "grader/lab/lab.h"
#include "grader/rubric/document.h"
#include "grader/workload/placeholders.h"
#include "grader/workload/region.h"

void inputs_free(Inputs *inputs)
{
    g_free(inputs->key);
    g_free(inputs->folder);
    g_free(inputs->digest);
    json_decref(inputs->reads);
    g_free(inputs);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

RunContext lab_context(Lab *lab, const Workload *workload)
{
    return (RunContext){lab->jail,  lab->rubric,
                        workload,   placeholders_seed(lab->secret, lab->salt, workload->name),
                        lab->reads, NULL};
}

static gboolean find_copied(Lab *lab, Inputs *inputs)
{
    g_autofree char *folder =
        g_build_filename(lab->rubric->folder, LAB_COPIED_INPUTS, inputs->key, NULL);
    if (!lab->options.is_copy || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return FALSE;
    inputs->digest = reads_digest_tree(lab->reads, folder);
    inputs->folder = g_steal_pointer(&folder);
    return TRUE;
}

/* A generator that draws its own random numbers must draw anew for each salt too. */
static char *key_in_store(const Lab *lab, const Inputs *inputs)
{
    return g_strconcat(inputs->key, lab->salt, NULL);
}

static gboolean find_stored(Lab *lab, Inputs *inputs)
{
    g_autofree char *key = key_in_store(lab, inputs);
    g_autoptr(json_t) made = store_load(lab->store, STORE_GENERATORS, key);
    if (!*json_get_text(made, "inputs") ||
        !reads_hold(lab->reads, json_object_get(made, "reads")) ||
        !(inputs->folder = store_find(lab->store, STORE_INPUTS, json_get_text(made, "inputs"))))
        return FALSE;
    inputs->digest = g_strdup(json_get_text(made, "inputs"));
    inputs->reads = json_incref(json_object_get(made, "reads"));
    return TRUE;
}

static gboolean generate(Lab *lab, RunContext context, Inputs *inputs, GError **error)
{
    g_autoptr(Reads) reads = reads_new(lab->rubric->folder, lab->jail->root);
    context.reads = reads;
    g_autofree char *call_secret =
        g_strconcat(lab->secret, lab->salt, context.workload->name, NULL);
    context.call_secret = call_secret;
    inputs->folder = jail_private_path(lab->jail, "inputs");
    progress_show("Generating inputs");
    double *account = g_steal_pointer(&lab->jail->account);
    gboolean succeeded = staff_generate(&context, inputs->folder, error) &&
                         region_generate_later_inputs(&context, inputs->folder, error);
    lab->jail->account = account;
    if (!succeeded)
        return FALSE;
    inputs->reads = reads_take(reads);
    if (!lab->store)
        return TRUE;
    g_autofree char *generated = inputs->folder;
    inputs->digest = reads_digest_tree(reads, generated);
    inputs->folder = store_add(lab->store, STORE_INPUTS, inputs->digest, generated, error);
    files_remove(generated);
    g_autofree char *key = key_in_store(lab, inputs);
    g_autoptr(json_t) made = json_pack("{ss sO}", "inputs", inputs->digest, "reads", inputs->reads);
    return inputs->folder && store_save(lab->store, STORE_GENERATORS, key, made, error);
}

const Inputs *lab_inputs(Lab *lab, const Workload *workload, GError **error)
{
    RunContext context = lab_context(lab, workload);
    g_auto(GStrv) command = placeholders_fill(workload->generate.run, workload, context.seed, NULL);
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    inputs->key = document_digest(
        json_pack("[oooo?]", json_text(workload->name), json_text(workload->generate.dir),
                  json_from_strings((Words)command), json_text(workload->standard_input)));
    if (workload->calls > 1) {
        g_autofree char *of_one = inputs->key;
        inputs->key = document_digest(json_pack("[si]", of_one, (int)workload->calls));
    }
    if (g_hash_table_contains(lab->inputs, inputs->key))
        return g_hash_table_lookup(lab->inputs, inputs->key);
    if (!find_copied(lab, inputs) && !find_stored(lab, inputs) &&
        !generate(lab, context, inputs, error))
        return NULL;
    if (files_relative_to(lab->jail->root, inputs->folder))
        watch_add(lab->watch, inputs->folder, WATCH_FOLDERS);
    g_hash_table_insert(lab->inputs, g_strdup(inputs->key), inputs);
    return g_steal_pointer(&inputs);
}
