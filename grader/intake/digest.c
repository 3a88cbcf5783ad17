#include "grader/intake/intake.h"
#include "grader/intake/names.h"

#include <sys/stat.h>

static void collect(const char *root, const char *relative, const char *const *real_folders,
                    GPtrArray *files, GString *links)
{
    g_autofree char *folder = g_build_filename(root, relative, NULL);
    g_autoptr(GPtrArray) names = files_children(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(relative, names->pdata[i], NULL);
        g_autofree char *path = g_build_filename(root, child, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        g_autofree char *clean = NULL;
        struct stat info;
        if (names_judge(child, real_folders, &clean) != NAME_KEPT || lstat(path, &info) != 0)
            continue;
        if (target)
            g_string_append_printf(links, "%s>%s\n", child, target);
        else if (S_ISDIR(info.st_mode))
            collect(root, child, real_folders, files, links);
        else if (S_ISREG(info.st_mode))
            g_ptr_array_add(files, g_steal_pointer(&child));
    }
}

static void append_digest(GString *parts, const char *root, const GPtrArray *files)
{
    g_autofree char *digest = files_digest(root, files);
    g_string_append(parts, digest);
}

/* A repository's references name all of its history. */
static void append_history(GString *parts, const Submission *submission)
{
    g_autofree char *git = g_build_filename(submission->path, ".git", NULL);
    g_autofree char *references = g_build_filename(git, "refs", NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (const char *const *name = (const char *const[]){"HEAD", "packed-refs", "shallow", NULL};
         *name; name++) {
        if (files_is_beneath(git, *name))
            g_ptr_array_add(files, (gpointer)*name);
    }
    g_string_append_printf(parts, "%s %" G_GINT64_FORMAT,
                           submission->revision ? submission->revision : "", submission->before);
    append_digest(parts, git, files);
    append_digest(parts, references, NULL);
}

char *intake_digest(const Submission *submission, const char *const *real_folders)
{
    g_autoptr(GString) parts = g_string_new("");
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (g_file_test(submission->path, G_FILE_TEST_IS_DIR))
        collect(submission->path, "", real_folders, files, parts);
    else
        g_ptr_array_add(files, g_strdup(""));
    append_digest(parts, submission->path, files);
    if (submission->revision || submission->before)
        append_history(parts, submission);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, parts->str, (gssize)parts->len);
}
