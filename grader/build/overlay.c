#include "grader/build/overlay.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/intake/lookup.h"

static gboolean copy_one(const char *from, const char *to, const char *file, GError **error)
{
    g_autofree char *source = g_build_filename(from, file, NULL);
    g_autofree char *target = g_build_filename(to, file, NULL);
    /* The student may have a file where the starter has a folder. */
    for (char *slash = target + strlen(to); (slash = strchr(slash + 1, '/'));) {
        g_autofree char *folder = g_strndup(target, (gsize)(slash - target));
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            files_remove(folder);
    }
    return files_make_parents(target, error) && files_copy(source, target, error);
}

gboolean overlay_files(const char *from, const char *to, const GPtrArray *files, GError **error)
{
    for (guint i = 0; i < files->len; i++) {
        if (!copy_one(from, to, files->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean take_files(Words globs, const char *student, const char *project, GError **error)
{
    g_autoptr(GPtrArray) files = lookup_required(student, globs, error);
    return files && overlay_files(student, project, files, error);
}

static GPtrArray *protected_files(const BuildSpec *spec, const char *staff)
{
    if (!spec->protect)
        return g_ptr_array_new();
    GPtrArray *files = files_list(staff);
    for (guint i = files->len; i-- > 0;) {
        gboolean named = FALSE;
        for (Words path = spec->protect; *path && !named; path++)
            named = strcmp(*path, ".") == 0 || files_relative_to(*path, files->pdata[i]);
        if (!named)
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

void overlay_note_differences(const BuildSpec *spec, const char *tree, const char *starter,
                              json_t *notes)
{
    g_autofree char *staff = g_canonicalize_filename(spec->dir, starter);
    g_autoptr(GPtrArray) files = protected_files(spec, staff);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *original = g_build_filename(staff, files->pdata[i], NULL);
        g_autofree char *handed_in = g_build_filename(tree, spec->dir, files->pdata[i], NULL);
        if (!files_same_content(original, handed_in))
            json_append_printf(notes,
                               "Built with the starter's %s, as this lab always is; yours differs",
                               (char *)files->pdata[i]);
    }
}

gboolean overlay_tree(const BuildSpec *spec, const char *tree, const char *starter,
                      const char *copy, GError **error)
{
    g_autofree char *student = g_canonicalize_filename(spec->dir, tree);
    g_autofree char *staff = g_canonicalize_filename(spec->dir, starter);
    g_autofree char *project = g_canonicalize_filename(spec->dir, copy);
    if (!g_file_test(student, G_FILE_TEST_IS_DIR)) {
        fault(error, FAULT_STUDENT, "The submission has no folder %s/", spec->dir);
        return fault_hint(error,
                          "Keep the starter's folders as they are, and hand in all of them.");
    }
    g_autoptr(GPtrArray) guarded = protected_files(spec, staff);
    return files_copy_tree(spec->take ? starter : tree, copy, FILES_COPY, error) &&
           (!spec->take || take_files(spec->take, student, project, error)) &&
           overlay_files(staff, project, guarded, error);
}
