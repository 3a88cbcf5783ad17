/* The worker's half of repository.h. */
#include "grader/base/fault.h"
#include "grader/intake/git.h"
#include "grader/intake/repository.h"
#include "grader/intake/writer.h"

enum { SKIP_FOLDER = 1, STOP_WALK = -1, LONGEST_LINK = 4096 };

typedef struct {
    git_repository *repository;
    git_odb *objects;
    TreeWriter *writer;
    GError **error;
} Exporter;

static gboolean git_fault(GError **error, const char *what)
{
    const git_error *cause = git_error_last();
    fault(error, FAULT_STUDENT, "The git repository %s: %s", what,
          cause ? cause->message : "it is damaged");
    return fault_hint(error, "Check it with `git log` and `git fsck`, and clone it again.");
}

static git_commit *find_commit(git_repository *repository, const char *revision, gint64 before,
                               GError **error)
{
    g_autoptr(git_object) named = NULL;
    g_autoptr(git_commit) commit = NULL;
    if (git_revparse_single(&named, repository, revision) != 0 ||
        git_object_peel((git_object **)&commit, named, GIT_OBJECT_COMMIT) != 0) {
        git_fault(error, "has no such commit");
        return NULL;
    }
    /* First parents are what the branch itself was at each time. */
    while (before && git_commit_time(commit) >= before) {
        g_autoptr(git_commit) later = g_steal_pointer(&commit);
        if (git_commit_parent(&commit, later, 0) != 0) {
            fault(error, FAULT_STUDENT, "The git repository has no commit before that date");
            fault_hint(error, "If it is a shallow clone, run `git fetch --unshallow` in it.");
            return NULL;
        }
    }
    return g_steal_pointer(&commit);
}

static gboolean export_blob(const Exporter *exporter, const git_tree_entry *entry, const char *path)
{
    g_autoptr(git_blob) blob = NULL;
    if (git_blob_lookup(&blob, exporter->repository, git_tree_entry_id(entry)) != 0)
        return git_fault(exporter->error, "lacks a file's content");
    size_t size = (size_t)git_blob_rawsize(blob);
    if (git_tree_entry_filemode(entry) == GIT_FILEMODE_LINK) {
        g_autofree char *target = g_strndup(git_blob_rawcontent(blob), MIN(size, LONGEST_LINK));
        writer_add_link(exporter->writer, path, target);
        return TRUE;
    }
    return writer_open_file(exporter->writer, path,
                            git_tree_entry_filemode(entry) == GIT_FILEMODE_BLOB_EXECUTABLE,
                            exporter->error) &&
           writer_add_block(exporter->writer, git_blob_rawcontent(blob), size, exporter->error);
}

static int export_entry(const char *folder, const git_tree_entry *entry, void *data)
{
    const Exporter *exporter = data;
    g_autofree char *name = g_strconcat(folder, git_tree_entry_name(entry), NULL);
    g_autofree char *path = NULL;
    gboolean is_file = git_tree_entry_type(entry) == GIT_OBJECT_BLOB;
    size_t size = 0;
    git_object_t type;
    if (is_file)
        git_odb_read_header(&size, &type, exporter->objects, git_tree_entry_id(entry));
    if (!writer_admit(exporter->writer, name, size, &path, exporter->error))
        return STOP_WALK;
    if (!path)
        return SKIP_FOLDER;
    return !is_file || export_blob(exporter, entry, path) ? 0 : STOP_WALK;
}

static gboolean export_commit(git_repository *repository, const git_commit *commit,
                              TreeWriter *writer, GError **error)
{
    g_autoptr(git_odb) objects = NULL;
    g_autoptr(git_tree) tree = NULL;
    if (git_repository_odb(&objects, repository) == 0 && git_commit_tree(&tree, commit) == 0 &&
        git_tree_walk(tree, GIT_TREEWALK_PRE, export_entry,
                      &(Exporter){repository, objects, writer, error}) >= 0)
        return writer_finish(writer, error);
    return !*error && git_fault(error, "lacks a folder's listing");
}

json_t *repository_task(const json_t *request, GError **error)
{
    git_libgit2_init();
    g_autofree char *path = worker_file(0);
    g_autoptr(git_repository) repository = NULL;
    if (git_repository_open_bare(&repository, path) != 0) {
        git_fault(error, "cannot be opened");
        return NULL;
    }
    g_autoptr(git_commit) commit = find_commit(repository, json_get_text(request, "revision"),
                                               (gint64)json_get_number(request, "before"), error);
    if (!commit)
        return NULL;
    g_autoptr(json_t) notes = json_array();
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(git_commit_time(commit));
    g_autofree char *date =
        time ? g_date_time_format(time, "%F %T UTC") : g_strdup("no valid date");
    json_append_printf(notes, "Graded commit %.12s, of %s", git_oid_tostr_s(git_commit_id(commit)),
                       date);
    g_auto(GStrv) real_folders = json_to_strings(json_object_get(request, "real_folders"));
    g_autoptr(TreeWriter) writer = writer_new(".", (Words)real_folders, notes);
    return export_commit(repository, commit, writer, error) ? json_pack("{sO}", "notes", notes)
                                                            : NULL;
}
