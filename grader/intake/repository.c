#include "grader/intake/repository.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

static gboolean is_real_folder(const char *parent, const char *name)
{
    g_autofree char *path = g_build_filename(parent, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

gboolean repository_is_bare(const char *path)
{
    return files_is_beneath(path, "HEAD") && is_real_folder(path, "objects");
}

static gboolean copy_history(const char *from, const char *to, GError **error)
{
    static const char *const parts[] = {"objects", "refs", "HEAD", "packed-refs", "shallow"};
    g_autofree char *references = g_build_filename(to, "refs", "heads", ".keep.lock", NULL);
    g_autofree char *alternates = g_build_filename(to, "objects", "info", NULL);
    gboolean copied = files_write(references, "", 0, error);
    for (size_t i = 0; copied && i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *source = g_build_filename(from, parts[i], NULL);
        g_autofree char *target = g_build_filename(to, parts[i], NULL);
        if (is_real_folder(from, parts[i]))
            copied = files_copy_tree(source, target, FILES_SHARE, error);
        else if (files_is_beneath(from, parts[i]))
            copied = files_copy(source, target, error);
    }
    files_remove(alternates);
    return copied;
}

/* How a clone stores its objects is the choice of whoever cloned it. */
static gboolean has_other_format(const char *git)
{
    g_auto(Descriptor) fd = files_open_beneath(git, "config");
    g_autoptr(GBytes) config = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    return files_is_beneath(git, ".git") || files_is_beneath(git, "objects/info/alternates") ||
           (config &&
            text_has_match(config, "(?i)^\\s*(objectformat|refstorage|partialclone|promisor)\\b"));
}

static char *blame_format(GError **error)
{
    g_clear_error(error);
    fault(error, FAULT_HOST,
          "perfgrade cannot read this clone: it uses SHA-256, reftable, a filter, or another "
          "repository's objects");
    fault_hint(error, "Check out the commit and grade the folder without --revision and --before, "
                      "or clone it again with plain `git clone`.");
    return NULL;
}

char *repository_export(Jail *jail, const Submission *submission, Words real_folders, json_t *notes,
                        GError **error)
{
    g_autofree char *git = g_build_filename(
        submission->path, is_real_folder(submission->path, ".git") ? ".git" : NULL, NULL);
    if (!repository_is_bare(git)) {
        if (has_other_format(git))
            return blame_format(error);
        fault(error, FAULT_STUDENT,
              "The submission is not a git repository, so it has no commit to choose");
        fault_hint(error,
                   "Give a clone's top folder, or grade it without --revision and --before.");
        return NULL;
    }
    g_autofree char *history = jail_private_path(jail, "history");
    g_autofree char *tree = jail_private_path(jail, "tree");
    g_autoptr(json_t) request = json_pack(
        "{so sI so}", "revision", json_text(submission->revision ? submission->revision : "HEAD"),
        "before", (json_int_t)submission->before, "real_folders", json_from_strings(real_folders));
    WorkerCall call = {.task = "git",
                       .subject = "The git repository",
                       .request = request,
                       .files = (const char *const[]){history, NULL},
                       .keep_in = tree};
    g_autoptr(json_t) reply =
        copy_history(git, history, error) ? worker_call(jail, &call, error) : NULL;
    files_remove(history);
    if (!reply && has_other_format(git))
        return blame_format(error);
    JSON_EACH (note, json_object_get(reply, "notes"))
        json_append_printf(notes, "%.400s", json_as_text(note));
    return reply ? g_steal_pointer(&tree) : NULL;
}
