#include "grader/build/region_library.h"

#include "grader/assets/assets.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

gboolean region_library_offer_header(const Jail *jail, GStrv *settings, GError **error)
{
    static const char *const variables[] = {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    g_autofree char *folder = g_build_filename(jail->tools, "include", NULL);
    g_autofree char *path = g_build_filename(folder, "perfgrade.h", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(GString) header = g_string_new(asset_perfgrade_h);
        if (!files_make_parents(path, error) || !files_save(path, header, SAVE_QUICKLY, error))
            return FALSE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *folders =
            g_strjoin(":", folder, g_environ_getenv(*settings, variables[i]), NULL);
        *settings = g_environ_setenv(*settings, variables[i], folders, TRUE);
    }
    return TRUE;
}

typedef struct {
    const char *name;
    const char *text;
    const char *users; /* a pattern for their names */
    const char *use;
} Library;

static gboolean add(const Library *library, const char *starter, const char *copy, GError **error)
{
    g_autoptr(GPtrArray) files = files_list(starter);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *source = g_build_filename(starter, file, NULL);
        g_autoptr(GBytes) text =
            text_matches(file, library->users) ? files_map(source, NULL) : NULL;
        g_autofree char *folder = g_path_get_dirname(file);
        g_autofree char *path = g_build_filename(copy, folder, library->name, NULL);
        if (text && text_has_match(text, library->use) && files_is_beneath(copy, file) &&
            !g_file_test(path, G_FILE_TEST_EXISTS) &&
            !files_write(path, library->text, strlen(library->text), error))
            return FALSE;
    }
    return TRUE;
}

gboolean region_library_add_module(const char *starter, const char *copy, GError **error)
{
    const Library module = {"perfgrade.rs", asset_perfgrade_rs, "\\.rs$",
                            "^\\s*(pub\\S*\\s+)?mod\\s+perfgrade\\s*;"};
    return add(&module, starter, copy, error);
}

gboolean region_library_add_header(const char *starter, const char *copy, GError **error)
{
    const Library header = {"perfgrade.h", asset_perfgrade_h, "\\.([ch](pp|xx)?|cc|hh|cu)$",
                            "#\\s*include\\s*[<\"]perfgrade\\.h"};
    return add(&header, starter, copy, error);
}
