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

static const char *digest_of(Project *project)
{
    if (project->digest)
        return project->digest;
    g_auto(GStrv) globs = words_join((Words)project->lab->handed_in,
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

static json_t *toolchain_of(Lab *lab, const BuildSpec *spec)
{
    static const char *const programs[] = {"cc",    "c++", "gcc",  "g++",
                                           "clang", "ld",  "make", "cmake"};
    const BuildSystem *system = build_system_of(spec);
    json_t *tools = json_pack("[s]", system->toolchain ? system->toolchain(&lab->builder) : "");
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *path = jail_find_program(lab->jail, programs[i], NULL);
        g_autofree char *real = path ? files_real_path(path) : NULL;
        struct stat info;
        if (real && stat(real, &info) == 0)
            json_append_printf(tools, "%s %jd %jd", real, (intmax_t)info.st_size,
                               (intmax_t)info.st_mtime);
    }
    return tools;
}

/* Vendored sources are too large to read each time. Their names carry their versions. */
static json_t *describe_build(Lab *lab, const BuildSpec *spec)
{
    json_t *description =
        json_pack("[oo]", document_from_node(spec->node, NULL), toolchain_of(lab, spec));
    for (guint i = 0; i < lab->rubric->attachments->len; i++) {
        const Attachment *attachment = &g_array_index(lab->rubric->attachments, Attachment, i);
        const Node *above = attachment->node;
        while (above && above != spec->node)
            above = above->parent;
        g_autoptr(GPtrArray) names = above ? files_children(attachment->path) : NULL;
        for (guint name = 0; names && name < names->len; name++)
            json_array_append_new(description, json_text(names->pdata[name]));
    }
    return description;
}

/* A build for -march=native serves only a CPU like the one that it was made on. */
char *key_of_build(Project *project, const BuildSpec *spec)
{
    json_t *key =
        json_pack("[sssso]", PERFGRADE_VERSION, digest_of(project),
                  digest_of(project->lab->starter), spec->name, describe_build(project->lab, spec));
    if (project->only_names)
        json_array_append_new(key, json_string("only names"));
    g_autofree char *settings = json_dumps(key, 0);
    if (project->tunes_for_cpu || project->lab->starter->tunes_for_cpu ||
        strstr(settings, "native"))
        json_array_append_new(key, own_text(host_cpu_flags()));
    return document_digest(key);
}

/* A script may import others of its kind beside it. */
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

/* The command as it will run, and the content of the lab's files that it names. */
static json_t *describe_staff_command(const Lab *lab, const Workload *workload, Words command)
{
    g_auto(GStrv) filled =
        placeholders_fill(command, workload, placeholders_seed(lab->secret, workload->name), NULL);
    json_t *description = json_from_strings((Words)filled);
    g_autoptr(GPtrArray) paths = placeholders_named_files(lab->rubric, (Words)filled);
    for (guint i = 0; i < paths->len; i++)
        json_array_append_new(description, own_text(digest_of_named(paths->pdata[i])));
    return description;
}

char *key_of_inputs(const Lab *lab, const Workload *workload)
{
    return document_digest(
        json_pack("[ooo]", json_text(workload->name), json_text(workload->generate.dir),
                  describe_staff_command(lab, workload, workload->generate.run)));
}

static json_t *describe_run(Lab *lab, const Workload *workload)
{
    g_auto(GStrv) settings = words_join(workload->args, workload->env);
    g_auto(GStrv) filled = placeholders_fill((Words)settings, workload,
                                             placeholders_seed(lab->secret, workload->name), NULL);
    return json_pack("[oooo]", own_text(key_of_inputs(lab, workload)),
                     json_from_strings((Words)filled), document_from_node(workload->node, NULL),
                     document_from_node(node_get(lab->rubric->node, "compare"), NULL));
}

char *key_of_expected(Lab *lab, const Workload *workload, const char *inputs)
{
    Project *reference = lab->solution ? lab->solution : lab->starter;
    return document_digest(json_pack("[oooi]", describe_run(lab, workload),
                                     own_text(key_of_build(reference, workload->build)),
                                     own_text(files_digest(inputs, NULL)), (int)workload->cores));
}

static json_t *measured_settings(const Check *check)
{
    json_t *settings = document_from_node(node_get(check->node, check->kind.schema->key), NULL);
    for (const Field *field = check->kind.schema->fields; field->key; field++) {
        if (field->presence & SCORING)
            json_object_del(settings, field->key);
    }
    return json_pack("[so]", check->kind.schema->key, settings);
}

char *key_of_check(Lab *lab, const Check *check)
{
    json_t *key = json_pack("[oo]", measured_settings(check),
                            own_text(files_digest(lab->starter->tree, NULL)));
    for (guint i = 0; i < check->builds->len; i++)
        json_array_append_new(key, describe_build(lab, check->builds->pdata[i]));
    for (guint i = 0; i < check->workloads->len; i++) {
        const Workload *workload = check->workloads->pdata[i];
        json_array_append_new(
            key, json_pack("[oos]", describe_run(lab, workload),
                           describe_staff_command(lab, workload, workload->compare.checker),
                           lab->solution ? digest_of(lab->solution) : ""));
    }
    json_t *target = check->workloads->len
                         ? document_from_node(node_get(lab->rubric->node, "target"), NULL)
                         : json_null();
    json_object_del(target, "host_key");
    json_array_append_new(key, target);
    return document_digest(key);
}
