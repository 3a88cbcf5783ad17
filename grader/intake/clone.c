#include "grader/intake/clone.h"

#include "grader/base/files.h"
#include "grader/base/text.h"

enum { MOST_OBJECT_FOLDERS = 8 };

static gboolean is_real_folder(const char *parent, const char *name)
{
    g_autofree char *path = g_build_filename(parent, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

gboolean clone_is_bare(const char *path)
{
    return files_is_beneath(path, "HEAD") && is_real_folder(path, "objects");
}

static GBytes *read_file(const char *folder, const char *name)
{
    g_auto(Descriptor) fd = files_open_beneath(folder, name);
    return fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
}

static char *resolve(const char *folder, const char *named)
{
    g_autofree char *path = g_build_filename(*named == '/' ? "/" : folder, named, NULL);
    return files_real_path(path);
}

/* The path that `pattern` captures in a file, or NULL. */
static char *read_path(const char *folder, const char *name, const char *pattern)
{
    g_autoptr(GBytes) text = read_file(folder, name);
    g_autofree char *named = text ? text_capture(text, pattern) : NULL;
    return named ? resolve(folder, named) : NULL;
}

/* A worktree's or a submodule's `.git` is a file. It counts if the place that it names, names it
 * in turn, so that it cannot claim another's history. */
static char *follow_git_file(const char *path)
{
    g_autofree char *own = read_path(path, ".git", "^gitdir: ([^\\r\\n]+)");
    if (!own)
        return NULL;
    g_autofree char *top = files_real_path(path);
    g_autofree char *worktree = read_path(own, "gitdir", "^([^\\r\\n]+)/\\.git$");
    g_autofree char *submodule = read_path(own, "config", "^\\s*worktree = ([^\\r\\n]+)");
    return g_strcmp0(worktree ? worktree : submodule, top) == 0 ? g_steal_pointer(&own) : NULL;
}

Clone clone_find(const char *path)
{
    g_autofree char *linked = follow_git_file(path);
    g_autofree char *common = linked ? read_path(linked, "commondir", "^([^\\r\\n]+)") : NULL;
    gboolean has_folder = is_real_folder(path, ".git");
    g_autofree char *own =
        linked ? g_strdup(linked) : g_build_filename(path, has_folder ? ".git" : NULL, NULL);
    /* A worktree's folder lies in its repository. */
    if ((common && !files_relative_to(common, own)) || !clone_is_bare(common ? common : own))
        return (Clone){0};
    return (Clone){g_strdup(own), g_strdup(common ? common : own), !linked && !has_folder};
}

void clone_clear(Clone *clone)
{
    g_free(clone->own);
    g_free(clone->common);
}

gboolean clone_has_setting(const Clone *clone, const char *pattern)
{
    g_autoptr(GBytes) config = read_file(clone->common, "config");
    return config && text_has_match(config, pattern);
}

static char *without_suffix(const char *path, const char *suffix)
{
    return g_strndup(path, strlen(path) - (g_str_has_suffix(path, suffix) ? strlen(suffix) : 0));
}

static char *repository_name(const char *top)
{
    g_autofree char *name = g_path_get_basename(top);
    return without_suffix(name, ".git");
}

/* Nobody borrows from a repository that holds the lab or the class. A bare repository's list may be
 * a student's writing, so it borrows only from a namesake, as `git clone --bare --shared` makes. */
static gboolean may_borrow(const Clone *clone, const Jail *jail, const char *path,
                           const char *objects)
{
    g_autofree char *git = without_suffix(objects, "/objects");
    g_autofree char *top = without_suffix(git, "/.git");
    if (strcmp(git, objects) == 0 || !clone_is_bare(git))
        return FALSE;
    for (guint i = 0; i < jail->secrets->len; i++) {
        if (files_relative_to(top, jail->secrets->pdata[i]))
            return FALSE;
    }
    g_autofree char *real = files_real_path(path);
    g_autofree char *class = g_path_get_dirname(real);
    g_autofree char *borrower = repository_name(real);
    g_autofree char *lender = repository_name(top);
    return !clone->is_bare || (strcmp(borrower, lender) == 0 && !files_relative_to(class, top));
}

GPtrArray *clone_object_folders(const Clone *clone, const Jail *jail, const char *path,
                                gboolean *is_whole)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, resolve(clone->common, "objects"));
    *is_whole = TRUE;
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GBytes) list = read_file(folders->pdata[i], "info/alternates");
        LineReader lines = list ? text_lines(list) : (LineReader){0};
        for (Span line; list && text_next_line(&lines, &line);) {
            if (line.length == 0 || *line.start == '#')
                continue;
            g_autofree char *named = g_strndup(line.start, line.length);
            g_autofree char *objects = resolve(folders->pdata[i], named);
            if (g_ptr_array_find_with_equal_func(folders, objects, g_str_equal, NULL))
                continue;
            if (folders->len < MOST_OBJECT_FOLDERS && may_borrow(clone, jail, path, objects))
                g_ptr_array_add(folders, g_steal_pointer(&objects));
            else
                *is_whole = FALSE;
        }
    }
    return folders;
}
