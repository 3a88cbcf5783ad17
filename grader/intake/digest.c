#include "grader/intake/clone.h"
#include "grader/intake/intake.h"
#include "grader/intake/names.h"

#include <sys/stat.h>

typedef struct {
    const char *root;
    const char *const *real_folders;
    GPtrArray *files;
    GString *links;
    GString *modes;
    GString *stamps;
} Listing;

static void append_stamp(GString *stamps, const char *path)
{
    struct stat info = {0};
    stat(path, &info);
    g_string_append_printf(stamps, "%ju %jd %jd.%ld\n", (uintmax_t)info.st_ino,
                           (intmax_t)info.st_size, (intmax_t)info.st_ctim.tv_sec,
                           info.st_ctim.tv_nsec);
}

static void collect(const Listing *listing, const char *relative)
{
    g_autofree char *folder = g_build_filename(listing->root, relative, NULL);
    g_autoptr(GPtrArray) names = files_children(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(relative, names->pdata[i], NULL);
        g_autofree char *path = g_build_filename(listing->root, child, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        g_autofree char *clean = NULL;
        struct stat info;
        if (names_judge(child, listing->real_folders, &clean) != NAME_KEPT ||
            lstat(path, &info) != 0)
            continue;
        append_stamp(listing->stamps, path);
        if (S_ISREG(info.st_mode) && info.st_mode & S_IXUSR)
            g_string_append_printf(listing->modes, "%s\n", child);
        if (target)
            g_string_append_printf(listing->links, "%s>%s\n", child, target);
        else if (S_ISDIR(info.st_mode))
            collect(listing, child);
        else if (S_ISREG(info.st_mode))
            g_ptr_array_add(listing->files, g_steal_pointer(&child));
    }
}

static void append_digest(GString *parts, const char *root, const GPtrArray *files)
{
    g_autofree char *digest = files_digest(root, files);
    g_string_append(parts, digest);
}

static void append_references(GString *parts, const char *git)
{
    g_autofree char *references = g_build_filename(git, "refs", NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (const char *const *name = (const char *const[]){"HEAD", "packed-refs", "shallow", NULL};
         *name; name++) {
        if (files_is_beneath(git, *name))
            g_ptr_array_add(files, (gpointer)*name);
    }
    append_digest(parts, git, files);
    append_digest(parts, references, NULL);
    g_autofree char *tables = g_build_filename(git, "reftable", NULL);
    if (files_is_beneath(git, "reftable/tables.list"))
        append_digest(parts, tables, NULL);
}

/* A repository's references name all of its history. */
static void append_history(GString *parts, const Submission *submission)
{
    g_auto(Clone) clone = clone_find(submission->path);
    g_string_append_printf(parts, "%s %" G_GINT64_FORMAT,
                           submission->revision ? submission->revision : "", submission->before);
    if (clone.own)
        append_references(parts, clone.own);
    if (g_strcmp0(clone.own, clone.common) != 0)
        append_references(parts, clone.common);
}

static char *digest_of(const GString *text)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

SubmissionDigest intake_digest(const Submission *submission, const char *const *real_folders,
                               gboolean reads_content)
{
    g_autoptr(GString) parts = g_string_new("");
    g_autoptr(GString) modes = g_string_new("");
    g_autoptr(GString) stamps = g_string_new("");
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    append_stamp(stamps, submission->path);
    if (g_file_test(submission->path, G_FILE_TEST_IS_DIR))
        collect(&(Listing){submission->path, real_folders, files, parts, modes, stamps}, "");
    else
        g_ptr_array_add(files, g_strdup(""));
    if (reads_content)
        append_digest(parts, submission->path, files);
    size_t before_history = parts->len;
    if (submission->revision || submission->before || clone_is_bare(submission->path))
        append_history(parts, submission);
    g_string_append(stamps, parts->str + before_history);
    return (SubmissionDigest){reads_content ? digest_of(parts) : NULL, digest_of(modes),
                              digest_of(stamps)};
}

void intake_digest_clear(SubmissionDigest *digest)
{
    g_free(digest->content);
    g_free(digest->modes);
    g_free(digest->stamp);
}
