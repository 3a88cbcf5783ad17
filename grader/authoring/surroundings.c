#include "grader/authoring/surroundings.h"

#include "grader/base/text.h"
#include "grader/build/build.h"
#include "grader/intake/lookup.h"

static char *find_repository(const char *folder)
{
    g_autofree char *marker = g_build_filename(folder, ".git", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
        return g_strdup(folder);
    return strcmp(parent, folder) == 0 ? NULL : find_repository(parent);
}

/* A variable's value is unknown here, so the nearest folder that has `rest` stands for it. */
static char *find_upward(const char *folder, const char *rest, const char *repository)
{
    g_autofree char *path = g_build_filename(folder, rest, NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    if (g_file_test(path, G_FILE_TEST_EXISTS) || strlen(folder) <= strlen(repository))
        return g_steal_pointer(&path);
    return find_upward(parent, rest, repository);
}

static void add_named_paths(GPtrArray *paths, const char *file, const char *project,
                            const char *repository)
{
    g_autofree char *text = NULL;
    g_autofree char *folder = g_path_get_dirname(file);
    /* A path that starts with ../, or a build file's path after a variable. */
    g_autoptr(GRegex) upward = g_regex_new("(?m)#.*(*SKIP)(*F)|(\\.\\./)+\\w[\\w./-]*|"
                                           "\\$[{(]\\w+[})]\\K/\\w[\\w./-]*\\.(cmake|mk)\\b",
                                           G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL))
        return;
    for (g_regex_match(upward, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        g_autofree char *named = *word == '/' ? find_upward(folder, word, repository)
                                              : g_build_filename(folder, word, NULL);
        g_autofree char *real = files_real_path(named);
        g_autofree char *parent = g_path_get_dirname(real);
        /* An included build file uses the files beside it, and an object is made from them. */
        gboolean takes_folder =
            (g_str_has_suffix(real, ".o") ||
             (text_matches(real, "\\.(cmake|mk)$") && g_file_test(real, G_FILE_TEST_EXISTS))) &&
            !files_relative_to(parent, project);
        const char *path = takes_folder ? parent : real;
        if (g_file_test(path, G_FILE_TEST_EXISTS) && files_relative_to(repository, path) &&
            !files_relative_to(project, real) && !files_relative_to(path, project))
            g_ptr_array_add(paths, g_strdup(path));
    }
}

static GPtrArray *find_named_paths(const char *project, const char *tree)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *repository = find_repository(project);
    for (const Schema *const *schema = build_systems; repository && *schema; schema++) {
        g_autoptr(GPtrArray) files =
            lookup_matches(tree, ((const BuildSystem *)*schema)->settings_files);
        for (guint i = 0; i < files->len; i++) {
            g_autofree char *file = g_build_filename(project, files->pdata[i], NULL);
            add_named_paths(paths, file, project, repository);
        }
    }
    return paths;
}

char *surroundings_add(Jail *jail, const char *project, char *tree, char **dir, GError **error)
{
    g_autofree char *own = tree;
    g_autoptr(GPtrArray) paths = find_named_paths(project, own);
    g_autofree char *top = g_strdup(project);
    for (guint i = 0; i < paths->len; i++) {
        while (*top && !files_relative_to(top, paths->pdata[i]))
            *strrchr(top, '/') = '\0';
    }
    *dir = g_strdup(paths->len ? project + strlen(top) + 1 : ".");
    if (paths->len == 0)
        return g_steal_pointer(&own);
    g_autofree char *whole = jail_private_path(jail, "project");
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *copy = g_build_filename(whole, path + strlen(top), NULL);
        if (!files_make_parents(copy, error) ||
            !(g_file_test(path, G_FILE_TEST_IS_DIR) ? files_copy_tree(path, copy, FILES_COPY, error)
                                                    : files_copy(path, copy, error)))
            return NULL;
    }
    g_autofree char *place = g_build_filename(whole, *dir, NULL);
    return files_copy_tree(own, place, FILES_COPY, error) ? g_steal_pointer(&whole) : NULL;
}
