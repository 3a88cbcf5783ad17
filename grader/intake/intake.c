#include "grader/intake/intake.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/intake/clone.h"
#include "grader/intake/folder.h"
#include "grader/intake/names.h"
#include "grader/intake/normalise.h"
#include "grader/intake/repository.h"
#include "grader/intake/root.h"
#include "grader/intake/workspace.h"
#include "grader/jail/worker.h"

enum { MOST_NESTING = 4, MOST_FILES_BESIDE_AN_ARCHIVE = 8 };

typedef struct {
    Jail *jail;
    GStrv real_folders;
    GPtrArray *starter_files;
    json_t *notes;
    const char *starter;
} Intake;

static void intake_clear(Intake *intake)
{
    g_strfreev(intake->real_folders);
    g_ptr_array_unref(intake->starter_files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Intake, intake_clear)

static char *copy_folder(const Intake *intake, const char *folder, GError **error)
{
    g_autofree char *tree = jail_private_path(intake->jail, "tree");
    g_autoptr(TreeWriter) writer = writer_new(tree, (Words)intake->real_folders, intake->notes);
    return folder_read(folder, writer, error) ? g_steal_pointer(&tree) : NULL;
}

/* Leaves `*tree` NULL for a file that is no archive. */
static gboolean unpack(const Intake *intake, const char *file, const char *name, char **tree,
                       GError **error)
{
    g_autofree char *folder = jail_private_path(intake->jail, "tree");
    g_autoptr(json_t) request = json_pack("{so so}", "name", json_text(name), "real_folders",
                                          json_from_strings((Words)intake->real_folders));
    WorkerCall call = {
        .task = "unpack", .subject = name, .request = request, .input = file, .keep_in = folder};
    g_autoptr(json_t) reply = worker_call(intake->jail, &call, error);
    if (!reply)
        return FALSE;
    JSON_EACH (note, json_object_get(reply, "notes"))
        json_append_printf(intake->notes, "%.400s", json_as_text(note));
    *tree = json_get_flag(reply, "not_an_archive") ? NULL : g_steal_pointer(&folder);
    return TRUE;
}

static char *open_submission(const Intake *intake, const Submission *handed_in, GError **error)
{
    const char *submission = handed_in->path;
    if (handed_in->revision || handed_in->before || clone_is_bare(submission))
        return repository_export(intake->jail, handed_in, (Words)intake->real_folders,
                                 intake->notes, error);
    if (g_file_test(submission, G_FILE_TEST_IS_DIR))
        return copy_folder(intake, submission, error);
    char *tree = NULL;
    /* The file's name is a student's, and all who hand in the same bytes share these words. */
    if (unpack(intake, submission, "The submission", &tree, error) && !tree) {
        fault(error, FAULT_STUDENT, "The submission is not a crate, tar, zip or 7z archive");
        fault_hint(
            error,
            "Hand in the file that `cargo package` or `perfgrade check --pack lab.tar.gz` writes.");
    }
    return tree;
}

static guint count_matches(const Intake *intake, const char *tree)
{
    g_autoptr(GPtrArray) files = files_list(tree);
    guint matches = 0;
    g_free(root_find(files, intake->starter_files, &matches, NULL));
    return matches;
}

/* Sets `*inner` to the unpacked archive among `files` that holds the lab, if there is one. */
static gboolean unpack_inner(const Intake *intake, const char *tree, const GPtrArray *files,
                             guint loose_matches, char **inner, GError **error)
{
    const char *found = NULL;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(tree, files->pdata[i], NULL);
        g_autofree char *unpacked = NULL;
        /* Beside loose work, a damaged file is for the check that reads it to report. */
        g_autoptr(GError) failure = NULL;
        if (!unpack(intake, path, files->pdata[i], &unpacked, &failure) &&
            (!loose_matches || fault_kind(failure) != FAULT_STUDENT))
            return fault_repeat(error, failure);
        if (!unpacked || (files->len > 1 && count_matches(intake, unpacked) <= loose_matches))
            continue;
        if (found) {
            fault(error, FAULT_STUDENT, "The submission holds several archives: %s and %s", found,
                  (char *)files->pdata[i]);
            return fault_hint(error, "Hand in only the one that should be graded.");
        }
        found = files->pdata[i];
        *inner = g_steal_pointer(&unpacked);
    }
    if (found)
        json_append_printf(intake->notes, "Unpacked %s", found);
    return TRUE;
}

/* A write-up or a profile that was uploaded beside the archive belongs to the work too. */
static gboolean add_loose_files(const char *tree, const GPtrArray *files, const char *project,
                                GError **error)
{
    for (guint i = 0; files->len > 1 && i < files->len; i++) {
        g_autofree char *from = g_build_filename(tree, files->pdata[i], NULL);
        g_autofree char *name = g_path_get_basename(from);
        g_autofree char *to = g_build_filename(project, name, NULL);
        if (!g_file_test(to, G_FILE_TEST_EXISTS) && !files_copy(from, to, error))
            return FALSE;
    }
    return TRUE;
}

static char *find_project(const Intake *intake, const char *tree, int nesting, GError **error)
{
    g_autoptr(GPtrArray) files = files_list(tree);
    if (files->len == 0 || nesting > MOST_NESTING) {
        if (files->len == 0)
            fault(error, FAULT_STUDENT, "The submission holds no files");
        else
            fault(error, FAULT_STUDENT, "The submission nests archives over %d deep", MOST_NESTING);
        fault_hint(error, "Pack the lab's folder once, and hand that in.");
        return NULL;
    }
    guint matches = 0;
    g_autofree char *root = root_find(files, intake->starter_files, &matches, error);
    /* A workspace's other programs have the starter's layout too. */
    if (!root && (root = workspace_find_member(tree, files, intake->starter)))
        g_clear_error(error);
    g_autofree char *inner = NULL;
    gboolean may_hold_archive = matches <= 1 && files->len <= MOST_FILES_BESIDE_AN_ARCHIVE;
    if (!root || (may_hold_archive && !unpack_inner(intake, tree, files, matches, &inner, error)))
        return NULL;
    if (inner) {
        g_autofree char *project = find_project(intake, inner, nesting + 1, error);
        return project && add_loose_files(tree, files, project, error) ? g_steal_pointer(&project)
                                                                       : NULL;
    }
    g_autofree char *project = g_build_filename(tree, root, NULL);
    if (*root && !files_is_beneath(project, "Cargo.toml.orig"))
        json_append_printf(intake->notes, "Found the lab in %s/", root);
    return workspace_stow(tree, root, error) ? g_steal_pointer(&project) : NULL;
}

char *intake_submission(Jail *jail, const Submission *submission, const char *starter,
                        json_t *notes, GError **error)
{
    g_auto(Intake) intake = {jail, names_real_folders(starter), files_list(starter), notes,
                             starter};
    g_autofree char *tree = open_submission(&intake, submission, error);
    g_autofree char *project = tree ? find_project(&intake, tree, 1, error) : NULL;
    return project && normalise_tree(project, intake.starter_files, notes, error)
               ? g_steal_pointer(&project)
               : NULL;
}

char *intake_reference(Jail *jail, const char *folder, GError **error)
{
    g_autoptr(json_t) notes = json_array();
    g_auto(Intake) intake = {jail, names_real_folders(folder), files_list(folder), notes, folder};
    g_autofree char *tree = copy_folder(&intake, folder, error);
    if (tree && normalise_tree(tree, intake.starter_files, notes, error))
        return g_steal_pointer(&tree);
    fault_blame_staff(error, "%s", folder);
    return NULL;
}

gboolean intake_bulk(Jail *jail, const char *archive, const char *folder, gboolean keeps_clutter,
                     GError **error)
{
    static const Limits limits = {.seconds = 3600,
                                  .memory = 1ULL << 30,
                                  .processes = 16,
                                  .disk = 1ULL << 40,
                                  .output = 16 << 20};
    g_autoptr(json_t) request =
        json_pack("{so s[ss] sb sb}", "name", json_text(archive), "real_folders", "build", "target",
                  "bulk", TRUE, "keeps_clutter", keeps_clutter);
    WorkerCall call = {.task = "unpack",
                       .subject = archive,
                       .request = request,
                       .input = archive,
                       .keep_in = folder,
                       .limits = &limits};
    g_autoptr(json_t) reply = worker_call(jail, &call, error);
    return reply && (!json_get_flag(reply, "not_an_archive") ||
                     fault(error, FAULT_STUDENT, "%s is not an archive", archive));
}
