#include "grader/intake/repository.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/intake/clone.h"

#define WORKTREE "worktrees/graded"

static gboolean write_text(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return files_write(path, text, strlen(text), error);
}

static gboolean copy_references(const char *from, const char *to, GError **error)
{
    static const char *const parts[] = {"refs", "reftable", "HEAD", "packed-refs", "shallow"};
    gboolean copied = write_text(to, "refs/.keep.lock", "", error);
    for (size_t i = 0; copied && i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *source = g_build_filename(from, parts[i], NULL);
        g_autofree char *target = g_build_filename(to, parts[i], NULL);
        if (files_is_beneath(from, parts[i]))
            copied = files_copy(source, target, error);
        else if (g_file_test(source, G_FILE_TEST_IS_DIR) &&
                 !g_file_test(source, G_FILE_TEST_IS_SYMLINK))
            copied = files_copy_tree(source, target, FILES_SHARE, error);
    }
    return copied;
}

static gboolean copy_objects(const GPtrArray *folders, const char *to, GError **error)
{
    g_autoptr(GString) alternates = g_string_new("");
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *name = i ? g_strdup_printf("borrowed-%u", i) : g_strdup("objects");
        g_autofree char *target = g_build_filename(to, name, NULL);
        g_autofree char *info = g_build_filename(target, "info", NULL);
        if (!files_copy_tree(folders->pdata[i], target, FILES_SHARE, error))
            return FALSE;
        files_remove(info);
        if (i)
            g_string_append_printf(alternates, "../%s\n", name);
    }
    return write_text(to, "objects/info/alternates", alternates->str, error);
}

static gboolean uses_reftable(const Clone *clone)
{
    return clone_has_setting(clone, "(?i)^\\s*refstorage\\s*=\\s*reftable");
}

static gboolean is_worktree(const Clone *clone)
{
    return strcmp(clone->own, clone->common) != 0;
}

static gboolean copy_history(const Clone *clone, const GPtrArray *objects, const char *to,
                             GError **error)
{
    gboolean uses_sha256 = clone_has_setting(clone, "(?i)^\\s*objectformat\\s*=\\s*sha256");
    g_autofree char *config =
        g_strconcat("[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\n",
                    uses_sha256 ? "objectformat = sha256\n" : "",
                    uses_reftable(clone) ? "refstorage = reftable\n" : "", NULL);
    g_autofree char *worktree = g_build_filename(to, WORKTREE, NULL);
    return write_text(to, "config", config, error) && copy_references(clone->common, to, error) &&
           copy_objects(objects, to, error) &&
           (!is_worktree(clone) || (copy_references(clone->own, worktree, error) &&
                                    write_text(worktree, "commondir", "../..\n", error)));
}

/* How a clone stores its objects is the choice of whoever cloned it. */
static void explain_unread(const Clone *clone, gboolean is_whole, const char *unread,
                           GError **error)
{
    FaultKind cloner = clone->is_bare ? FAULT_STUDENT : FAULT_HOST;
    if (uses_reftable(clone) && strstr(unread, "refstorage")) {
        fault(error, cloner, "This clone uses reftable, which this host's git cannot read");
        fault_hint(error, "Put git 2.45 or later on PATH, in a folder under /usr or /opt.");
    } else if (!is_whole) {
        fault(error, cloner,
              "This clone borrows objects from a repository that is gone, or that may be the "
              "lab's or another student's");
        fault_hint(error, "Clone it again from its origin, without --shared and --reference.");
    } else if (g_str_has_prefix(unread, "lacks") &&
               clone_has_setting(clone, "(?i)^\\s*(partialclone|promisor)\\b")) {
        fault(error, cloner, "This partial clone has not fetched that commit's files");
        fault_hint(error, "Check out the commit once, or clone it again without --filter.");
    } else {
        fault(error, FAULT_STUDENT, "The git repository %.400s", unread);
        fault_hint(error, "Check it with `git log` and `git fsck`, and clone it again.");
    }
}

static char *explain_no_repository(const char *path, GError **error)
{
    if (files_is_beneath(path, ".git")) {
        fault(error, FAULT_HOST,
              "This clone's .git file names no repository that names it in turn");
        fault_hint(error, "If it is a worktree that was moved, run `git worktree repair` in it. "
                          "Otherwise clone it again.");
    } else {
        fault(error, FAULT_STUDENT,
              "The submission is not a git repository, so it has no commit to choose");
        fault_hint(error,
                   "Give a clone's top folder, or grade it without --revision and --before.");
    }
    return NULL;
}

char *repository_export(Jail *jail, const Submission *submission, Words real_folders, json_t *notes,
                        GError **error)
{
    g_auto(Clone) clone = clone_find(submission->path);
    if (!clone.own)
        return explain_no_repository(submission->path, error);
    g_autofree char *git = jail_find_program(jail, "git", error);
    if (!git)
        return NULL;
    gboolean is_whole = TRUE;
    g_autoptr(GPtrArray) objects = clone_object_folders(&clone, jail, submission->path, &is_whole);
    g_autofree char *history = jail_private_path(jail, "history");
    g_autofree char *tree = jail_private_path(jail, "tree");
    g_autoptr(json_t) request = json_pack(
        "{so ss so sI so}", "git", json_text(git), "folder", is_worktree(&clone) ? WORKTREE : "",
        "revision", json_text(submission->revision ? submission->revision : "HEAD"), "before",
        (json_int_t)submission->before, "real_folders", json_from_strings(real_folders));
    WorkerCall call = {.task = "git",
                       .subject = "The git repository",
                       .request = request,
                       .files = (const char *const[]){history, NULL},
                       .keep_in = tree,
                       .processes = TRUE};
    g_autoptr(json_t) reply =
        copy_history(&clone, objects, history, error) ? worker_call(jail, &call, error) : NULL;
    files_remove(history);
    if (json_object_get(reply, "unread")) {
        explain_unread(&clone, is_whole, json_get_text(reply, "unread"), error);
        return NULL;
    }
    JSON_EACH (note, json_object_get(reply, "notes"))
        json_append_printf(notes, "%.400s", json_as_text(note));
    return reply ? g_steal_pointer(&tree) : NULL;
}
