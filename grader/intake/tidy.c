#include "grader/intake/tidy.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAMED_IN_A_NOTE = 3 };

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

/* macOS and Windows do not care about letter case, so students there never notice a change. */
static gboolean respell(const char *tree, const char *file, const char *spelling, json_t *notes,
                        GError **error)
{
    g_autofree char *from = g_build_filename(tree, file, NULL);
    g_autofree char *to = g_build_filename(tree, spelling, NULL);
    if (g_file_test(to, G_FILE_TEST_EXISTS) || !files_make_parents(to, NULL))
        return TRUE;
    json_append_printf(notes, "Read %s as %s", file, spelling);
    return files_copy(from, to, error);
}

gboolean tidy_tree(const char *tree, const GPtrArray *starter_files, json_t *notes, GError **error)
{
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < starter_files->len; i++)
        g_hash_table_insert(spellings, g_ascii_strdown(starter_files->pdata[i], -1),
                            starter_files->pdata[i]);
    g_autoptr(GPtrArray) files = files_list(tree);
    g_autoptr(GString) dropped = g_string_new("");
    for (guint i = 0, count = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *path = g_build_filename(tree, file, NULL);
        g_autofree char *lower = g_ascii_strdown(file, -1);
        g_autoptr(GBytes) content = files_map(path, error);
        const char *spelling = g_hash_table_lookup(spellings, lower);
        if (!content || (text_starts_with(content, "#!/") && !mend_script(path, content, error)))
            return FALSE;
        if (spelling && !respell(tree, file, spelling, notes, error))
            return FALSE;
        if (spelling || !is_compiled(file, content))
            continue;
        unlink(path);
        if (count++ <= NAMED_IN_A_NOTE)
            g_string_append_printf(dropped, "%s%s", count > 1 ? ", " : "",
                                   count > NAMED_IN_A_NOTE ? "…" : file);
    }
    if (dropped->len)
        json_append_printf(notes, "Ignored compiled files: %s", dropped->str);
    return TRUE;
}
