#include "grader/intake/normalise.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/intake/lookup.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NOTES = 30, MOST_MODULE_LINES = 60 };

/* Left in, these let make skip the build, and time code that was never handed in as source. */
static gboolean is_compiled(const char *path, GBytes *content)
{
    return text_starts_with(content, "\177ELF") || text_starts_with(content, "!<arch>\n") ||
           text_starts_with(content, "\xcf\xfa\xed\xfe") || g_str_has_suffix(path, ".o") ||
           g_str_has_suffix(path, ".gcda");
}

static gboolean mend_script(const char *path, GBytes *content, GError **error)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    const char *line_end = memchr(bytes, '\n', size);
    if (line_end && line_end[-1] == '\r') {
        g_autoptr(GString) text = g_string_sized_new(size);
        for (gsize i = 0; i < size; i++) {
            if (bytes[i] != '\r' || i + 1 == size || bytes[i + 1] != '\n')
                g_string_append_c(text, bytes[i]);
        }
        if (!files_write(path, text->str, text->len, error))
            return FALSE;
    }
    return chmod(path, 0755) == 0 || fault_errno(error, "change", path);
}

/* PowerShell and some Windows editors write UTF-16, which no compiler reads. */
static gboolean mend_encoding(const char *path, GBytes *content, GError **error)
{
    if (!(text_starts_with(content, "\xff\xfe") || text_starts_with(content, "\xfe\xff")) ||
        !text_matches(path,
                      "(?i)(/(GNU)?makefile|/CMakeLists\\.txt|\\.([ch](|c|h|pp|xx|\\+\\+)|cuh?|"
                      "in[cl]|[it]pp|s|f90|rs|toml|cmake|mk))$"))
        return TRUE;
    g_autofree char *text = text_decode(content);
    return files_write(path, text, strlen(text), error);
}

/* macOS and Windows do not care about letter case, so students there never notice a change. */
static gboolean respell(const char *tree, const char *file, const char *spelling, json_t *notes,
                        GError **error)
{
    g_autofree char *from = g_build_filename(tree, file, NULL);
    g_autofree char *to = g_build_filename(tree, spelling, NULL);
    if (g_file_test(to, G_FILE_TEST_EXISTS) || !files_make_parents(to, NULL))
        return TRUE;
    if (json_array_size(notes) < MOST_NOTES)
        json_append_printf(notes, "Read %s as %s", file, spelling);
    return rename(from, to) == 0 || fault_errno(error, "rename", from);
}

/* A starter may supply an object or a library, but one beside its source is just left over. */
static gboolean has_source(const char *path)
{
    static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".s", ".S", ".f90"};
    int stem = (int)(strlen(path) - (g_str_has_suffix(path, ".o") ? strlen(".o") : 0));
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *source = g_strdup_printf("%.*s%s", stem, path, endings[i]);
        if (g_file_test(source, G_FILE_TEST_EXISTS))
            return TRUE;
    }
    return FALSE;
}

static void note_empty_submodules(const char *tree, GBytes *modules, json_t *notes)
{
    LineReader lines = text_lines(modules);
    for (Span line; lines.number < MOST_MODULE_LINES && text_next_line(&lines, &line);) {
        g_autoptr(GBytes) text = g_bytes_new_static(line.start, line.length);
        g_autofree char *path = text_capture(text, "^\\s*path = (?!.*\\.\\.)(.+)");
        g_autofree char *folder = g_build_filename(tree, path, NULL);
        if (path && !g_file_test(folder, G_FILE_TEST_IS_DIR))
            json_append_printf(notes,
                               "The submodule %.200s is empty: archives leave submodules out, so "
                               "copy its files into your repository",
                               path);
    }
}

/* These break a build with a message that does not name the cause. */
static void note_git_mishaps(const char *tree, const char *file, GBytes *content, json_t *notes)
{
    LineReader all = text_lines(content);
    const char *marker =
        memmem(all.at, (size_t)(all.end - all.at), "\n>>>>>>> ", strlen("\n>>>>>>> "));
    g_autoptr(GError) pointer = NULL;
    if (json_array_size(notes) >= MOST_NOTES)
        return;
    if (marker && memmem(all.at, (size_t)(marker - all.at), "<<<<<<< ", strlen("<<<<<<< ")))
        json_append_printf(notes,
                           "%s has merge-conflict markers: finish the merge, and remove the lines "
                           "with <<<<<<<, ======= and >>>>>>>",
                           file);
    if (text_starts_with(content, "version ") && !lookup_check_content(tree, file, &pointer))
        json_append_printf(notes, "%s", pointer->message);
    if (strcmp(file, ".gitmodules") == 0)
        note_empty_submodules(tree, content, notes);
}

static gboolean normalise_file(const char *tree, const char *file, const char *spelling,
                               GPtrArray *dropped, json_t *notes, GError **error)
{
    g_autofree char *path = g_build_filename(tree, file, NULL);
    g_autoptr(GBytes) content = files_map(path, error);
    if (!content)
        return FALSE;
    if (is_compiled(file, content) && (!spelling || has_source(path))) {
        g_ptr_array_add(dropped, (gpointer)file);
        return unlink(path) == 0 || fault_errno(error, "remove", path);
    }
    note_git_mishaps(tree, file, content, notes);
    return mend_encoding(path, content, error) &&
           (!text_starts_with(content, "#!/") || mend_script(path, content, error)) &&
           (!spelling || respell(tree, file, spelling, notes, error));
}

gboolean normalise_tree(const char *tree, const GPtrArray *starter_files, json_t *notes,
                        GError **error)
{
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < starter_files->len; i++)
        g_hash_table_insert(spellings, g_ascii_strdown(starter_files->pdata[i], -1),
                            starter_files->pdata[i]);
    g_autoptr(GPtrArray) files = files_list(tree);
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *lower = g_ascii_strdown(files->pdata[i], -1);
        if (!normalise_file(tree, files->pdata[i], g_hash_table_lookup(spellings, lower), dropped,
                            notes, error))
            return FALSE;
    }
    if (dropped->len > 0)
        json_append_printf(notes, "Ignored compiled files: %s%s", (char *)dropped->pdata[0],
                           dropped->len > 1 ? " and others" : "");
    return TRUE;
}
