#include "grader/measure/copy.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/measure/prepare.h"
#include "grader/rubric/document.h"
#include "grader/workload/judge.h"
#include "grader/workload/placeholders.h"

enum { LARGEST_SCRIPT = 1 << 20 };

char *copy_attachment(const Lab *lab, guint index, const char *folder, GError **error)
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

/* The copy has these in its own way, or must not have them. */
static gboolean is_set_apart(const Rubric *rubric, const char *path)
{
    g_autofree char *marker = g_build_filename(path, ".perfgrade", NULL);
    return strcmp(path, rubric->file) == 0 || g_strcmp0(path, rubric->target.key) == 0 ||
           g_str_has_suffix(path, "/.git") || g_str_has_suffix(path, "/.perfgrade") ||
           g_file_test(marker, G_FILE_TEST_IS_DIR);
}

static void append_script(GString *text, const char *path)
{
    g_autoptr(GBytes) content = files_map(path, NULL);
    LineReader all = content ? text_lines(content) : (LineReader){0};
    if (content && all.end - all.at < LARGEST_SCRIPT &&
        !memchr(all.at, '\0', (size_t)(all.end - all.at)))
        g_string_append_printf(text, "\n%.*s", (int)(all.end - all.at), all.at);
}

/* As a path, in quotes or as a module. A folder's name alone may be any word of a script. */
static gboolean mentions(const char *text, const char *name)
{
    g_autofree char *stem = g_regex_escape_string(
        name, (int)(g_str_has_suffix(name, ".py") ? strlen(name) - strlen(".py") : strlen(name)));
    g_autofree char *whole = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf(
        "[/\"']%s(?![\\w.-])|(?<![\\w.-])%s/|(import|from) +%s\\b", whole, whole, stem);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Another seed or output may lead a program to other files than it was seen to read. So it gets
 * each whole entry of the lab's folder that it read from, or that it or its scripts name. */
static GPtrArray *widen(Lab *lab, Words command, const GPtrArray *files)
{
    const Rubric *rubric = lab->rubric;
    g_autofree char *words = g_strjoinv("\n", (char **)command);
    g_autoptr(GString) text = g_string_new(words);
    for (guint i = 0; i < files->len; i++) {
        const char *relative = files_relative_to(rubric->folder, files->pdata[i]);
        if (relative) {
            g_string_append_printf(text, "\n/%s", relative);
            append_script(text, files->pdata[i]);
        }
    }
    GPtrArray *taken = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) left = files_children(rubric->folder);
    for (guint i = 0; i < left->len; i++) {
        g_autofree char *path = g_build_filename(rubric->folder, left->pdata[i], NULL);
        if (is_set_apart(rubric, path) || !mentions(text->str, left->pdata[i]))
            continue;
        append_script(text, path);
        g_ptr_array_add(taken, g_ptr_array_steal_index(left, i));
        i = (guint)-1;
    }
    return taken;
}

/* What lies beside a folder of PATH is a tool's, which the other machine installs itself. */
static gboolean is_a_tools(const char *path)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *prefix = g_path_get_dirname(*folder);
        if (strcmp(prefix, "/") != 0 && strcmp(prefix, g_get_home_dir()) != 0
                ? files_relative_to(prefix, path)
                : files_relative_to(*folder, path))
            return TRUE;
    }
    return strstr(path, "/.") || files_relative_to("/usr", path) || files_relative_to("/opt", path);
}

static gboolean copy_entries(Lab *lab, const GPtrArray *names, const char *folder, GError **error)
{
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *from = g_build_filename(lab->rubric->folder, names->pdata[i], NULL);
        g_autofree char *to = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_file_test(to, G_FILE_TEST_EXISTS) &&
            !(g_file_test(from, G_FILE_TEST_IS_DIR)
                  ? files_copy_tree(from, to, FILES_FOLLOW_LINKS, error)
                  : files_copy(from, to, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean are_inside(const Lab *lab, const Workload *workload, const char *reader,
                           const GPtrArray *files, const Inputs *inputs, GError **error)
{
    for (guint i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        if (!files_relative_to(lab->rubric->folder, path) &&
            !files_relative_to(lab->rubric->starter, path) &&
            !files_relative_to(inputs->folder, path) && !is_a_tools(path))
            return node_fault(workload->node, error,
                              "its %s reads %s, which lies outside the rubric's folder and cannot "
                              "be taken along; move it there",
                              reader, path);
    }
    return TRUE;
}

/* The checker is tried on an empty output, to see what it reads. Returns the entries to take. */
static GPtrArray *try_checker(Lab *lab, const Workload *workload, const Inputs *inputs,
                              GError **error)
{
    const Rubric *rubric = lab->rubric;
    g_autoptr(Reads) reads = reads_new(rubric->folder, lab->jail->root);
    RunContext context = lab_context(lab, workload);
    context.reads = reads;
    Job *trial = judge_run_checker(&context, inputs->folder, NULL, NULL, NULL);
    g_clear_pointer(&trial, job_free);
    g_autoptr(json_t) list = reads_take(reads);
    g_autoptr(GPtrArray) files = reads_files(reads, list);
    g_autoptr(GPtrArray) names = widen(lab, workload->compare.checker, files);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(rubric->folder, names->pdata[i], NULL);
        reads_add_tree(lab->reads, path);
    }
    return are_inside(lab, workload, "checker", files, inputs, error) ? g_steal_pointer(&names)
                                                                      : NULL;
}

void copy_note_checker(Lab *lab, const Workload *workload)
{
    const Inputs *inputs = workload->compare.checker ? lab_inputs(lab, workload, NULL) : NULL;
    GPtrArray *names = inputs ? try_checker(lab, workload, inputs, NULL) : NULL;
    g_clear_pointer(&names, g_ptr_array_unref);
}

static char *digest_under(Lab *lab, const Workload *workload, const char *salt)
{
    lab_set_salt(lab, salt);
    const Inputs *inputs = lab_inputs(lab, workload, NULL);
    return inputs ? reads_digest_tree(lab->reads, inputs->folder) : NULL;
}

static gboolean is_constant(Lab *lab, const Workload *workload)
{
    if (placeholders_use_seed(workload->generate.run))
        return FALSE;
    g_autofree char *first = digest_under(lab, workload, "again");
    g_autofree char *second = digest_under(lab, workload, "");
    return g_strcmp0(first, second) == 0;
}

/* A bundle serves many submissions, so it gets only the inputs that are the same for all. */
static gboolean copy_workload(Lab *lab, const Workload *workload, const char *folder,
                              gboolean is_bundle, GHashTable *copied, GError **error)
{
    if (!g_hash_table_add(copied, g_strdup_printf("%u %s", workload->cores, workload->name)))
        return TRUE;
    gboolean takes_inputs = !is_bundle || is_constant(lab, workload);
    const Inputs *inputs = lab_inputs(lab, workload, error);
    if (!inputs)
        return FALSE;
    g_autofree char *copy = g_build_filename(folder, LAB_COPIED_INPUTS, inputs->key, NULL);
    g_autoptr(GPtrArray) files = reads_files(lab->reads, inputs->reads);
    g_autoptr(GPtrArray) names =
        is_bundle && workload->generate.run ? widen(lab, workload->generate.run, files) : NULL;
    if (!(takes_inputs
              ? files_copy_tree(inputs->folder, copy, FILES_FOLLOW_LINKS | FILES_SHARE, error)
              : are_inside(lab, workload, "generator", files, inputs, error)) ||
        (names && !copy_entries(lab, names, folder, error)))
        return FALSE;
    g_autoptr(GPtrArray) more =
        workload->compare.checker ? try_checker(lab, workload, inputs, error) : NULL;
    return !workload->compare.checker || (more && copy_entries(lab, more, folder, error));
}

static json_t *copy_attachments(const Lab *lab, const char *folder, gboolean is_bundle,
                                GError **error)
{
    const Rubric *rubric = lab->rubric;
    g_autoptr(GHashTable) moved = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < rubric->attachments->len; i++) {
        const Node *node = g_array_index(rubric->attachments, Attachment, i).node;
        if (!is_bundle && node->parent == node_get(rubric->node, "target"))
            continue;
        char *relative = copy_attachment(lab, i, folder, error);
        if (!relative)
            return NULL;
        g_hash_table_insert(moved, (gpointer)node, relative);
    }
    json_t *document = document_from_node(rubric->node, moved);
    json_object_set_new(document, "name", json_text(rubric->name));
    for (Words key = (const char *const[]){"ssh", "key", "ssh_config", NULL}; !is_bundle && *key;
         key++)
        json_object_del(json_object_get(document, "target"), *key);
    return document;
}

gboolean copy_lab(Lab *lab, const char *folder, gboolean is_bundle, json_t *more, GError **error)
{
    g_autoptr(GHashTable) copied = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) document = copy_attachments(lab, folder, is_bundle, error);
    for (guint i = 0; document && i < lab->rubric->checks->len; i++) {
        g_autoptr(GArray) runs = prepare_list_runs(lab->rubric->checks->pdata[i]);
        for (guint run = 0; run < runs->len; run++) {
            if (!copy_workload(lab, &g_array_index(runs, Workload, run), folder, is_bundle, copied,
                               error))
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
