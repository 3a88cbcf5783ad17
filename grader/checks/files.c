/* Each entry is a glob or a list of alternatives, and earns an equal share. */
#include "grader/base/files.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/checks/check.h"
#include "grader/intake/lookup.h"

enum { SNIFFED_BYTES = 4096, SMALLEST_PICTURE = 60 };

typedef struct {
    Words *require;
    Words *plots;
} FilesSettings;

static gboolean read_entry(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_paths(rubric, node, target, error) &&
           (**(Words *)target || node_fault(node, error, "name a file"));
}

static gboolean read_entries(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_each(rubric, node, read_entry, target, error);
}

static gboolean check_settings(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                               GError **error)
{
    const FilesSettings *settings = target;
    return (settings->require && *settings->require) || (settings->plots && *settings->plots) ||
           node_fault(node, error, "list files under `require` or `plots`");
}

static gboolean is_picture(GBytes *content)
{
    static const char signatures[] = "\\A(\\x89PNG\\r\\n\\x1a\\n....IHDR|\\xff\\xd8\\xff|GIF8[79]a|"
                                     "RIFF....WEBP|%PDF-\\d|%!PS-Adobe|"
                                     "(\\xef\\xbb\\xbf)?\\s*(<[?!][^>]*>\\s*)*<svg\\b)";
    g_autoptr(GRegex) regex = g_regex_new(signatures, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    gsize size = g_bytes_get_size(content);
    return size >= SMALLEST_PICTURE &&
           g_regex_match_full(regex, g_bytes_get_data(content, NULL),
                              (gssize)MIN(size, SNIFFED_BYTES), 0, 0, NULL, NULL);
}

/* A picture with no content, or under 16 pixels wide or high. */
static gboolean is_blank(GBytes *content)
{
    static const char *const kinds[][2] = {
        {"\\A(\\x89PNG)", "(?s)\\A.{16}(?!(?:.{4})?\\x00{3}[\\x00-\\x0f])(.)"},
        {"\\A(GIF8)", "(?s)\\A.{6}(?!(?:..)?[\\x00-\\x0f]\\x00)(.)"},
        {"\\A(\\xff\\xd8)", "(\\xff\\xda)"},
        {"\\A(%PDF)", "(endstream)"},
        {"\\A((?:\\xef\\xbb\\xbf)?\\s*<)",
         "<(?:\\w+:)?(path|rect|line|poly|circle|ellipse|image|use|foreignObject)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (text_has_match(content, kinds[i][0]))
            return !text_has_match(content, kinds[i][1]);
    }
    return FALSE;
}

static gboolean check_file(const Project *submission, const char *file, gboolean plot,
                           GError **error)
{
    g_autofree char *path = g_build_filename(submission->tree, file, NULL);
    g_autofree char *original = g_build_filename(submission->lab->starter->tree, file, NULL);
    g_autoptr(GBytes) content = files_map(path, error);
    if (!content || !lookup_check_content(submission->tree, file, error))
        return FALSE;
    if (g_bytes_get_size(content) == 0 || files_same_content(path, original)) {
        fault(error, FAULT_STUDENT,
              g_bytes_get_size(content) ? "%s is the starter's copy" : "%s is empty", file);
        return fault_hint(error, "Put your own work in it.");
    }
    if (!plot || (is_picture(content) && !is_blank(content)))
        return TRUE;
    if (is_picture(content)) {
        fault(error, FAULT_STUDENT, "%s is a picture with nothing in it", file);
        return fault_hint(error, "Open it to check that the plot was saved.");
    }
    fault(error, FAULT_STUDENT, "%s is not an image or a PDF", file);
    return fault_hint(
        error, "Save the plot as PNG, JPEG, SVG or PDF. Renaming a file does not convert it.");
}

/* The first file that will do, or the last one's fault. */
static json_t *examine(const Project *submission, Words globs, gboolean plot)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) files = lookup_required(submission->tree, globs, &error);
    for (guint i = 0; files && i < files->len; i++) {
        g_clear_error(&error);
        if (check_file(submission, files->pdata[i], plot, &error))
            return json_pack("{so}", "file", json_text(files->pdata[i]));
    }
    return fault_to_json(error);
}

/* One figure may hold several plots, so a person decides about a copy. */
static void mark_copies(const Project *submission, json_t *entries, size_t first_plot)
{
    for (size_t i = first_plot; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *file = json_get_text(entry, "file");
        g_autofree char *path = g_build_filename(submission->tree, file, NULL);
        for (size_t earlier = first_plot; *file && earlier < i; earlier++) {
            const char *other = json_get_text(json_array_get(entries, earlier), "file");
            g_autofree char *other_path = g_build_filename(submission->tree, other, NULL);
            if (*other && strcmp(file, other) != 0 && files_same_content(path, other_path))
                json_object_set_new(entry, "copy_of", json_text(other));
        }
    }
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const FilesSettings *settings = data;
    g_autoptr(json_t) entries = json_array();
    for (const Words *globs = settings->require; globs && *globs; globs++)
        json_array_append_new(entries, examine(submission, *globs, FALSE));
    size_t first_plot = json_array_size(entries);
    for (const Words *globs = settings->plots; globs && *globs; globs++)
        json_array_append_new(entries, examine(submission, *globs, TRUE));
    mark_copies(submission, entries, first_plot);
    JSON_EACH (entry, entries) {
        if (json_is(entry, "fault", "host") && fault_from_json(entry, error))
            return NULL;
    }
    return json_pack("{sO}", "entries", entries);
}

static void score(const void *settings G_GNUC_UNUSED, const json_t *evidence, Verdict *verdict)
{
    const json_t *entries = json_object_get(evidence, "entries");
    size_t found = 0;
    gboolean is_pending = FALSE;
    g_autoptr(GString) lacks = g_string_new("");
    JSON_EACH (entry, entries) {
        g_autoptr(GError) lack = NULL;
        if (json_object_get(entry, "copy_of")) {
            g_string_append_printf(lacks, "\n%s is a copy of %s, so a person will look at it",
                                   json_get_text(entry, "file"), json_get_text(entry, "copy_of"));
            is_pending = TRUE;
            continue;
        }
        found += json_object_get(entry, "file") != NULL;
        if (!fault_from_json(entry, &lack))
            continue;
        g_string_append_printf(lacks, "\n%s", lack->message);
        if (!verdict->hint)
            verdict->hint = g_strdup(fault_get_hint(lack));
    }
    verdict_set(verdict, found ? (double)found / (double)json_array_size(entries) : 0,
                "Found %zu of the %zu required files%s", found, json_array_size(entries),
                lacks->str);
    verdict->pending = is_pending;
}

const CheckKind files_check = {
    .schema =
        {
            .key = "files",
            .fields =
                (const Field[]){
                    FIELD(FilesSettings, require, read_entries, OPTIONAL),
                    FIELD(FilesSettings, plots, read_entries, OPTIONAL),
                    {0},
                },
            .size = sizeof(FilesSettings),
            .finish = check_settings,
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
};
