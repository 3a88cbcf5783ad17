#include "grader/lab/keys.h"

#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/intake/lookup.h"
#include "grader/rubric/document.h"
#include "grader/workload/placeholders.h"

#include <sys/stat.h>

static json_t *own_text(char *text)
{
    json_t *value = json_text(text);
    g_free(text);
    return value;
}

static gboolean mentions_native(const char *tree, const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(tree, files->pdata[i], NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        gsize size = content ? g_bytes_get_size(content) : 0;
        if (size > 0 && memmem(g_bytes_get_data(content, NULL), size, "native", strlen("native")))
            return TRUE;
    }
    return FALSE;
}

const char *key_of_sources(Project *project)
{
    if (project->digest)
        return project->digest;
    g_auto(GStrv) globs = words_join(project->lab->options.handed_in,
                                     (const char *const[]){".cargo_vcs_info.json", NULL});
    g_autoptr(GPtrArray) left_out = lookup_matches(project->tree, (Words)globs);
    g_autoptr(GPtrArray) files = files_list(project->tree);
    for (guint i = 0, index = 0; i < left_out->len; i++) {
        if (g_ptr_array_find_with_equal_func(files, left_out->pdata[i], g_str_equal, &index))
            g_ptr_array_remove_index(files, index);
    }
    project->tunes_for_cpu = mentions_native(project->tree, files);
    return project->digest = files_digest(project->tree, files);
}

/* Of a folder that the rubric names, or of a reference's clean tree. */
static const char *digest_of_folder(Lab *lab, const char *folder)
{
    if (!g_hash_table_contains(lab->digests, folder)) {
        watch_add(lab->watch, folder,
                  files_relative_to(lab->jail->root, folder) ? WATCH_FOLDERS : WATCH_FILES_TOO);
        g_hash_table_insert(lab->digests, g_strdup(folder), reads_digest_tree(lab->reads, folder));
    }
    return g_hash_table_lookup(lab->digests, folder);
}

const char *key_of_starter(Lab *lab)
{
    return digest_of_folder(lab, lab->starter->tree);
}

/* A part of the rubric, with each folder that it names replaced by a digest of that. */
static json_t *describe_node(Lab *lab, const Node *node)
{
    g_autoptr(GHashTable) digests = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < lab->rubric->attachments->len; i++) {
        const Attachment *attachment = &g_array_index(lab->rubric->attachments, Attachment, i);
        if (node_is_within(attachment->node, node))
            g_hash_table_insert(digests, (gpointer)attachment->node,
                                (gpointer)digest_of_folder(lab, attachment->path));
    }
    return document_from_node(node, digests);
}

char *key_of_program(const Jail *jail, const char *name)
{
    g_autofree char *path = jail_find_program(jail, name, NULL);
    g_autofree char *real = path ? files_real_path(path) : NULL;
    struct stat info;
    return real && stat(real, &info) == 0
               ? g_strdup_printf("%s %jd %jd", real, (intmax_t)info.st_size,
                                 (intmax_t)info.st_mtime)
               : NULL;
}

/* Build files call the usual tools unasked. Any other is among the words of `settings`. */
static json_t *describe_tools(const Jail *jail, const json_t *settings)
{
    g_autofree char *text = settings ? json_dumps(settings, JSON_ENCODE_ANY) : NULL;
    g_autofree char *all = g_strconcat("cc c++ gcc g++ clang ld make cmake ", text, NULL);
    g_auto(GStrv) words = g_regex_split_simple("[^\\w.+-]+", all, 0, 0);
    json_t *tools = json_object();
    for (char **word = words; *word; word++) {
        if (g_ascii_isalpha(**word) && !json_object_get(tools, *word))
            json_object_set_new(tools, *word, own_text(key_of_program(jail, *word)));
    }
    return tools;
}

static json_t *describe_build_tools(Lab *lab, const BuildSpec *spec)
{
    const BuildSystem *system = build_system_of(spec);
    g_autoptr(json_t) settings = document_from_node(spec->node, NULL);
    return json_pack("[so]", system->toolchain ? system->toolchain(&lab->builder) : "",
                     describe_tools(lab->jail, settings));
}

/* A build for -march=native serves only a CPU like the one that it was made on. */
char *key_of_build(Project *project, const BuildSpec *spec)
{
    Lab *lab = project->lab;
    json_t *key =
        json_pack("[ssssoob]", PERFGRADE_VERSION, key_of_sources(project),
                  key_of_sources(lab->starter), spec->name, describe_node(lab, spec->node),
                  describe_build_tools(lab, spec), project->only_names);
    g_autofree char *settings = json_dumps(key, 0);
    if (project->tunes_for_cpu || lab->starter->tunes_for_cpu || strstr(settings, "native"))
        json_array_append_new(key, own_text(host_cpu_flags()));
    return document_digest(key);
}

static json_t *describe_run(Lab *lab, const Workload *workload, const Inputs *inputs)
{
    g_auto(GStrv) settings = words_join(workload->args, workload->env);
    g_auto(GStrv) words = words_join((Words)settings, workload->compare.checker);
    g_auto(GStrv) filled =
        placeholders_fill((Words)words, workload, lab_context(lab, workload).seed, NULL);
    const Node *rules =
        node_get(workload->node, "compare") ? NULL : node_get(lab->rubric->node, "compare");
    return json_pack("[os?oooi]", json_text(workload->name), inputs ? inputs->digest : NULL,
                     json_from_strings((Words)filled), describe_node(lab, workload->node),
                     document_from_node(rules, NULL), (int)workload->cores);
}

char *key_of_expected(Lab *lab, const Workload *workload, const Inputs *inputs)
{
    Project *reference = lab->solution ? lab->solution : lab->starter;
    return document_digest(json_pack("[oo]", describe_run(lab, workload, inputs),
                                     own_text(key_of_build(reference, workload->build))));
}

json_t *key_measured_settings(const Check *check)
{
    json_t *settings = document_from_node(node_get(check->node, check->kind.schema->key), NULL);
    for (const Field *field = check->kind.schema->fields; field->key; field++) {
        if (field->presence & SCORING)
            json_object_del(settings, field->key);
    }
    return json_pack("[so]", check->kind.schema->key, settings);
}

char *key_of_check(Lab *lab, const Check *check, const GArray *runs)
{
    json_t *key = json_pack(
        "[oss]", key_measured_settings(check), key_of_starter(lab),
        lab->solution && check->builds->len ? digest_of_folder(lab, lab->solution->tree) : "");
    for (guint i = 0; i < check->builds->len; i++) {
        const BuildSpec *spec = check->builds->pdata[i];
        json_array_append_new(key, describe_node(lab, spec->node));
    }
    for (guint i = 0; i < runs->len; i++) {
        const Workload *workload = &g_array_index(runs, Workload, i);
        json_array_append_new(key, describe_run(lab, workload, lab_inputs(lab, workload, NULL)));
    }
    for (Words demand = (const char *const[]){"architecture", "cpu", "flags", "cores", NULL};
         runs->len && *demand; demand++)
        json_array_append_new(
            key,
            document_from_node(node_get(node_get(lab->rubric->node, "target"), *demand), NULL));
    if (check->builds->len)
        json_array_append_new(key, json_text(lab->rubric->rust));
    return document_digest(key);
}

char *key_of_tools(Lab *lab, const Check *check)
{
    json_t *key = json_array();
    g_autoptr(json_t) settings = json_pack("[o]", key_measured_settings(check));
    for (guint i = 0; i < check->builds->len; i++)
        json_array_append_new(key, describe_build_tools(lab, check->builds->pdata[i]));
    for (guint i = 0; i < check->workloads->len; i++)
        json_array_append_new(
            settings, json_from_strings(((const Workload *)check->workloads->pdata[i])->under));
    if (check->workloads->len)
        json_array_append_new(key, describe_tools(lab->jail, settings));
    return document_digest(key);
}

char *key_of_machine(Jail *jail, gboolean with_tools)
{
    g_autoptr(json_t) host = host_describe();
    g_autoptr(RustToolchain) rust = with_tools ? rust_find(jail, NULL, NULL) : NULL;
    json_t *key =
        json_pack("[OOs?o?]", json_object_get(host, "architecture"), json_object_get(host, "cpu"),
                  rust ? rust->version : NULL, with_tools ? describe_tools(jail, NULL) : NULL);
    return document_digest(key);
}
