#include "grader/intake/lookup.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

#include <fnmatch.h>
#include <unistd.h>

enum { MOST_NEAR_MISSES = 5 };

static gboolean matches(const char *glob, const char *path)
{
    if (!strstr(glob, "**"))
        return fnmatch(glob, path, FNM_PATHNAME | FNM_CASEFOLD) == 0;
    g_autoptr(GString) at_top = g_string_new(glob);
    g_string_replace(at_top, "**/", "", 0);
    return fnmatch(glob, path, FNM_CASEFOLD) == 0 ||
           fnmatch(at_top->str, path, FNM_PATHNAME | FNM_CASEFOLD) == 0;
}

GPtrArray *lookup_matches(const char *tree, Words globs)
{
    g_autoptr(GPtrArray) files = files_list(tree);
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        gboolean wanted = FALSE;
        for (Words glob = globs; *glob && !wanted; glob++) {
            /* A file that the rubric spells exactly hides those that differ only in case. */
            wanted = matches(*glob, file) &&
                     (strcmp(*glob, file) == 0 || !files_is_beneath(tree, *glob));
        }
        if (wanted)
            g_ptr_array_add(found, g_strdup(file));
    }
    return found;
}

static gboolean is_near(const char *glob, const char *file)
{
    g_autofree char *wanted = g_path_get_basename(glob);
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *stem = g_strndup(wanted, strcspn(wanted, ".*"));
    return matches(wanted, name) || (strlen(stem) > 3 && strcasestr(name, stem)) ||
           text_nearest(wanted, (const char *const[]){name, NULL});
}

static char *near_misses(const char *tree, Words globs)
{
    g_autoptr(GPtrArray) files = files_list(tree);
    GString *near = g_string_new("");
    for (guint i = 0, count = 0; i < files->len && count < MOST_NEAR_MISSES; i++) {
        gboolean close = FALSE;
        for (Words glob = globs; *glob && !close; glob++)
            close = is_near(*glob, files->pdata[i]);
        if (close)
            g_string_append_printf(near, "%s%s", count++ ? ", " : "", (char *)files->pdata[i]);
    }
    return g_string_free(near, FALSE);
}

gboolean lookup_missing(const char *tree, Words globs, GError **error)
{
    g_autofree char *wanted = g_strjoinv(" or ", (char **)globs);
    g_autofree char *near = near_misses(tree, globs);
    fault_of_student(error, &(Failure){.cause = CAUSE_MISSING_FILE, .subject = wanted});
    if (*near)
        fault_hint(error, "It does have %s. If your work is there, move it to %s.", near, *globs);
    else if (files_is_beneath(tree, "Cargo.toml.orig"))
        fault_hint(error,
                   "`cargo package` leaves out what .gitignore or Cargo.toml excludes. Commit "
                   "the file, and look for it in `cargo package --list --allow-dirty`.");
    return FALSE;
}

GPtrArray *lookup_required(const char *tree, Words globs, GError **error)
{
    g_autoptr(GPtrArray) found = lookup_matches(tree, globs);
    return found->len > 0 || lookup_missing(tree, globs, error) ? g_steal_pointer(&found) : NULL;
}

gboolean lookup_check_content(const char *tree, const char *file, GError **error)
{
    static const char pointer[] = "version https://git-lfs";
    char start[sizeof pointer] = "";
    g_auto(Descriptor) fd = files_open_beneath(tree, file);
    if (fd < 0 || read(fd, start, sizeof start - 1) < 0 || strcmp(start, pointer) != 0)
        return TRUE;
    g_autofree char *quoted = text_shell_word(file);
    fault(error, FAULT_STUDENT, "%s is a Git LFS pointer, not the file itself", file);
    return fault_hint(
        error, "Take it out of LFS in .gitattributes, run `git add --renormalize %s`, and commit.",
        quoted);
}
