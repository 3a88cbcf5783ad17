#include "grader/build/overlay.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/intake/lookup.h"

static gboolean copy_one(const char *from, const char *file, const char *to, const char *name,
                         GError **error)
{
    g_autofree char *source = g_build_filename(from, file, NULL);
    g_autofree char *target = g_build_filename(to, name, NULL);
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
        if (!copy_one(from, files->pdata[i], to, files->pdata[i], error))
            return FALSE;
    }
    return TRUE;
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

static gboolean has(const GPtrArray *files, const char *file)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)files, file, g_str_equal, NULL);
}

GPtrArray *overlay_staff_files(const BuildSpec *spec, const char *staff)
{
    g_autoptr(GPtrArray) guarded = protected_files(spec, staff);
    if (!spec->take)
        return g_steal_pointer(&guarded);
    g_autoptr(GPtrArray) taken = lookup_matches(staff, spec->take);
    GPtrArray *files = files_list(staff);
    for (guint i = files->len; i-- > 0;) {
        if (has(taken, files->pdata[i]) && !has(guarded, files->pdata[i]))
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

/* The entry of `files` that is `name`, or else that differs from it only in case; or NULL. */
static const char *find_spelling(const GPtrArray *files, const char *name)
{
    const char *found = NULL;
    for (guint i = 0; i < files->len; i++) {
        if (strcmp(files->pdata[i], name) == 0)
            return files->pdata[i];
        if (g_ascii_strcasecmp(files->pdata[i], name) == 0)
            found = files->pdata[i];
    }
    return found;
}

static gboolean take_files(Words globs, const char *student, const char *project, GError **error)
{
    g_autoptr(GPtrArray) files = lookup_required(student, globs, error);
    if (!files)
        return FALSE;
    for (Words glob = globs; *glob; glob++) {
        if (!strpbrk(*glob, "*?[") && !find_spelling(files, *glob))
            return lookup_missing(student, (const char *const[]){*glob, NULL}, error);
    }
    g_autoptr(GPtrArray) replaced = lookup_matches(project, globs);
    for (guint i = 0; i < replaced->len; i++) {
        g_autofree char *path = g_build_filename(project, replaced->pdata[i], NULL);
        files_remove(path);
    }
    for (guint i = 0; i < files->len; i++) {
        /* The build knows the file by the starter's spelling. */
        const char *file = files->pdata[i];
        const char *name = find_spelling(replaced, file);
        if (!copy_one(student, file, project, name && !has(files, name) ? name : file, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean explain_ignored(const BuildSpec *spec, const char *student, const char *staff,
                                GError **error)
{
    g_autoptr(GPtrArray) files = overlay_staff_files(spec, staff);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *original = g_build_filename(staff, file, NULL);
        g_autofree char *handed_in = g_build_filename(student, file, NULL);
        if (text_matches(file, "\\.(rs|c|cc|cpp|cxx|h|hh|hpp)$") &&
            g_file_test(handed_in, G_FILE_TEST_IS_REGULAR) &&
            !files_same_content(original, handed_in)) {
            g_autofree char *taken = g_strjoinv(", ", (char **)spec->take);
            return fault_hint(error,
                              "Your %s differs from the starter's, which is the one that is built. "
                              "If your code needs those changes, move them to %s.",
                              file, taken);
        }
    }
    return FALSE;
}

gboolean overlay_explain_missing(const BuildSpec *spec, const char *tree, const char *starter,
                                 GError **error)
{
    if (!spec->take || fault_kind(*error) != FAULT_STUDENT)
        return FALSE;
    g_autofree char *student = g_canonicalize_filename(spec->dir, tree);
    g_autofree char *staff = g_canonicalize_filename(spec->dir, starter);
    g_autoptr(GPtrArray) expected = lookup_matches(staff, spec->take);
    g_autoptr(GPtrArray) guarded = protected_files(spec, staff);
    g_autoptr(GPtrArray) files = lookup_matches(student, spec->take);
    for (guint i = 0; i < expected->len; i++) {
        const char *file = expected->pdata[i];
        if (!find_spelling(files, file) && !has(guarded, file))
            return fault_hint(error,
                              "The submission has no %s, and the starter's is not used in its "
                              "place. If the build needs it, hand it in, even if it is unchanged.",
                              file);
    }
    return explain_ignored(spec, student, staff, error);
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
