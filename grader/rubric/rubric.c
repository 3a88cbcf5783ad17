#include "grader/rubric/rubric.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/rubric/sections.h"

enum { LARGEST_RUBRIC = 1 << 20, USUAL_TIME_LIMIT = 600 };

static gboolean read_format(Rubric *rubric, const Node *node, void *target G_GNUC_UNUSED,
                            GError **error)
{
    unsigned format = 0;
    return read_count(rubric, node, &format, error) &&
           (format == 1 ||
            node_fault(node, error, "this perfgrade reads format 1; upgrade it to read format %u",
                       format));
}

static const Field fields[] = {
    {"format", read_format, 0, REQUIRED},
    FIELD(Rubric, name, read_text, OPTIONAL),
    FIELD(Rubric, starter, read_folder, REQUIRED),
    FIELD(Rubric, solution, read_folder, OPTIONAL),
    FIELD(Rubric, time_limit, read_seconds, OPTIONAL),
    FIELD(Rubric, rust, read_rust_version, OPTIONAL),
    FIELD(Rubric, packages, read_packages, OPTIONAL),
    FIELD(Rubric, target, read_target, OPTIONAL),
    FIELD(Rubric, late, read_late_policy, OPTIONAL),
    FIELD(Rubric, rate_limit, read_rate_limit, OPTIONAL),
    FIELD(Rubric, builds, read_builds, OPTIONAL),
    FIELD(Rubric, compare, read_output_rules, OPTIONAL),
    FIELD(Rubric, workloads, read_workloads, OPTIONAL),
    FIELD(Rubric, checks, read_checks, REQUIRED),
    {0},
};

gboolean read_reference(const Node *node, const GPtrArray *entries, const char *what, void *target,
                        GError **error)
{
    g_autofree const char **names = g_new0(const char *, entries->len + 1);
    for (guint i = 0; i < entries->len; i++) {
        names[i] = *(const char **)entries->pdata[i];
        if (strcmp(names[i], node->text) == 0) {
            *(void **)target = entries->pdata[i];
            return TRUE;
        }
    }
    return schema_unknown(node, what, node->text, names, error);
}

GPtrArray *sections_new_list(Rubric *rubric)
{
    return schema_keep(rubric, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

Rubric *rubric_parse(const char *file, const char *text, Vocabulary vocabulary, GError **error)
{
    g_autoptr(Rubric) rubric = g_new0(Rubric, 1);
    rubric->parts = g_array_new(FALSE, FALSE, sizeof(RubricPart));
    rubric->vocabulary = vocabulary;
    rubric->time_limit = USUAL_TIME_LIMIT;
    g_autofree char *folder = g_path_get_dirname(file);
    rubric->file = schema_keep(rubric, files_real_path(file), g_free);
    rubric->folder = schema_keep(rubric, files_real_path(folder), g_free);
    rubric->name = schema_keep(rubric, g_path_get_basename(rubric->folder), g_free);
    rubric->attachments = schema_keep(rubric, g_array_new(FALSE, FALSE, sizeof(Attachment)),
                                      (GDestroyNotify)g_array_unref);
    rubric->builds = sections_new_list(rubric);
    rubric->workloads = sections_new_list(rubric);
    rubric->checks = sections_new_list(rubric);
    Node *root = node_parse(schema_keep(rubric, g_strdup(file), g_free), text, error);
    if (!root)
        return NULL;
    rubric->node = schema_keep(rubric, root, (GDestroyNotify)node_free);
    return schema_read_fields(rubric, root, fields, rubric, error) ? g_steal_pointer(&rubric)
                                                                   : NULL;
}

Rubric *rubric_load(const char *path, Vocabulary vocabulary, GError **error)
{
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(path, "rubric.yaml", NULL)
                                : g_strdup(path);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = files_map(file, &cause);
    if (!bytes || g_bytes_get_size(bytes) > LARGEST_RUBRIC) {
        fault(error, FAULT_STAFF, "%s: not a rubric: %s", file,
              bytes ? "it is over 1M" : cause->message);
        fault_hint(error, "Give a rubric.yaml, or the folder that holds one.");
        return NULL;
    }
    g_autofree char *text = text_decode(bytes);
    return rubric_parse(file, text, vocabulary, error);
}

void rubric_free(Rubric *rubric)
{
    for (guint i = 0; i < rubric->parts->len; i++) {
        const RubricPart *part = &g_array_index(rubric->parts, RubricPart, i);
        part->destroy(part->thing);
    }
    g_array_unref(rubric->parts);
    g_free(rubric);
}
