#include "grader/intake/workspace.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

#include <stdio.h>

#define STOWED ".cargo-workspace"
#define MEMBER STOWED "/.member" /* holds the path of the lab's folder in the workspace */

static const char header[] = "^[ \\t]*\\[[ \\t]*workspace\\b";

static GBytes *read_beneath(const char *folder, const char *file)
{
    g_auto(Descriptor) fd = files_open_beneath(folder, file);
    return fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
}

static gboolean manifest_has(const char *folder, const char *pattern)
{
    g_autoptr(GBytes) text = read_beneath(folder, "Cargo.toml");
    return text && text_has_match(text, pattern);
}

static char *find_workspace(const char *tree, const char *project)
{
    if (!files_is_beneath(project, "Cargo.toml") || manifest_has(project, header))
        return NULL;
    for (g_autofree char *folder = g_strdup(project); strlen(folder) > strlen(tree);) {
        *strrchr(folder, '/') = '\0';
        if (manifest_has(folder, header))
            return g_steal_pointer(&folder);
    }
    return manifest_has(project, "\\bpath\\s*=\\s*[\"']\\.\\./") ? g_path_get_dirname(project)
                                                                 : NULL;
}

static char *package_name(const char *folder)
{
    g_autoptr(GBytes) text = read_beneath(folder, "Cargo.toml");
    return text ? text_capture(text, "^\\s*name\\s*=\\s*[\"']([\\w-]+)") : NULL;
}

char *workspace_find_member(const char *tree, const GPtrArray *files, const char *starter)
{
    g_autofree char *wanted = package_name(starter);
    g_autofree char *found = NULL;
    for (guint i = 0; wanted && i < files->len; i++) {
        if (!g_str_has_suffix(files->pdata[i], "/Cargo.toml"))
            continue;
        g_autofree char *member = g_path_get_dirname(files->pdata[i]);
        g_autofree char *folder = g_build_filename(tree, member, NULL);
        g_autofree char *name = package_name(folder);
        if (g_strcmp0(name, wanted) != 0)
            continue;
        g_autofree char *workspace = find_workspace(tree, folder);
        if (found || !workspace)
            return NULL;
        found = g_steal_pointer(&member);
    }
    return g_steal_pointer(&found);
}

gboolean workspace_stow(const char *tree, const char *root, GError **error)
{
    g_autofree char *project = g_build_filename(tree, root, NULL);
    g_autofree char *workspace = *root ? find_workspace(tree, project) : NULL;
    if (!workspace)
        return TRUE;
    const char *member = files_relative_to(workspace, project);
    g_autofree char *stowed = g_build_filename(project, STOWED, NULL);
    files_remove(stowed);
    g_autoptr(GPtrArray) files = files_list(workspace);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *from = g_build_filename(workspace, files->pdata[i], NULL);
        g_autofree char *to = g_build_filename(stowed, files->pdata[i], NULL);
        if (!files_relative_to(member, files->pdata[i]) &&
            !(files_make_parents(to, error) && files_copy(from, to, error)))
            return FALSE;
    }
    g_autofree char *record = g_build_filename(project, MEMBER, NULL);
    return files_write(record, member, strlen(member), error);
}

static gboolean move(const char *from, const char *to, GError **error)
{
    return rename(from, to) == 0 || fault_errno(error, "rename", from);
}

char *workspace_restore(const char *copy, GError **error)
{
    g_autoptr(GBytes) record = read_beneath(copy, MEMBER);
    /* A student can write the record too, so it must name a free place inside the workspace. */
    g_autofree char *member =
        record ? text_capture(record, "\\A((?:[^./\\n\\x00][^/\\n\\x00]{0,200}/?){1,8}+)\\z")
               : NULL;
    g_autofree char *stowed = g_build_filename(copy, STOWED, NULL);
    g_autofree char *place = member ? g_canonicalize_filename(member, stowed) : NULL;
    const char *inside = place ? files_relative_to(stowed, place) : NULL;
    if (!inside || strlen(inside) > 200 || g_file_test(place, G_FILE_TEST_EXISTS) ||
        !files_make_parents(place, NULL))
        return g_strdup(copy);
    g_autofree char *aside = g_strconcat(copy, STOWED, NULL);
    g_autofree char *target = g_build_filename(aside, inside, NULL);
    return move(stowed, aside, error) && move(copy, target, error) && move(aside, copy, error)
               ? g_build_filename(copy, inside, NULL)
               : NULL;
}
