/* The worker's half of repository.h. It asks only git's plumbing, which applies no attributes. */
#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/intake/repository.h"
#include "grader/intake/writer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LINK = 4096 };

typedef struct {
    const char *git;
    TreeWriter *writer;
    char *unread; /* what git could not find, to follow "The git repository" */
    GError **error;
} Exporter;

/* A running git. */
typedef struct {
    GPid pid;
    FILE *in;
    FILE *out;
    FILE *err;
    char *record;
    size_t room;
} Git;

static void git_clear(Git *git)
{
    if (git->out) {
        fclose(git->in);
        fclose(git->out);
        fclose(git->err);
    }
    if (git->pid)
        waitpid(git->pid, NULL, 0);
    free(git->record);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Git, git_clear)

/* Only git's first words are wanted, and it must never wait for them to be read. */
static void never_block_on_errors(void *unused G_GNUC_UNUSED)
{
    fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);
}

static gboolean git_start(const Exporter *exporter, Git *git, Words arguments)
{
    g_auto(GStrv) command = words_join((const char *const[]){exporter->git, NULL}, arguments);
    g_autoptr(GError) failure = NULL;
    int in = -1;
    int out = -1;
    int err = -1;
    if (!g_spawn_async_with_pipes(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                  never_block_on_errors, NULL, &git->pid, &in, &out, &err,
                                  &failure))
        return fault(exporter->error, FAULT_HOST, "git could not be started: %s", failure->message);
    git->in = fdopen(in, "w");
    git->out = fdopen(out, "r");
    git->err = fdopen(err, "r");
    return TRUE;
}

static gboolean git_read(Git *git, char end)
{
    ssize_t length = getdelim(&git->record, &git->room, end, git->out);
    if (length > 0)
        git->record[length - 1] = '\0';
    return length > 0;
}

/* Once its output has ended. A failure is noted as `what`, with git's own words. */
static gboolean git_finish(Exporter *exporter, Git *git, const char *what)
{
    int status = 0;
    waitpid(git->pid, &status, 0);
    git->pid = 0;
    if (status == 0)
        return TRUE;
    /* The caller knows whom to blame for a reader that dies. */
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    char words[300];
    g_autofree char *cause = text_printable(words, fread(words, 1, sizeof words, git->err), 300);
    exporter->unread =
        g_strdup_printf("%s: %s", what, g_strdelimit(g_strstrip(cause), "\n\t", ' '));
    return FALSE;
}

static char *resolve(Exporter *exporter, const char *revision)
{
    g_auto(Git) git = {0};
    if (!git_start(
            exporter, &git,
            (const char *const[]){"rev-parse", "--verify", "--end-of-options", revision, NULL}))
        return NULL;
    g_autofree char *id = g_strdup(git_read(&git, '\n') ? git.record : "");
    g_autofree char *what = g_strdup_printf("has no such commit as %s", revision);
    return git_finish(exporter, &git, what) ? g_strconcat(id, "^{commit}", NULL) : NULL;
}

/* First parents are what the branch itself was at each time. */
static char *find_commit(Exporter *exporter, const char *revision, gint64 before, gint64 *time)
{
    g_autofree char *tip = resolve(exporter, revision);
    g_auto(Git) git = {0};
    if (!tip ||
        !git_start(exporter, &git,
                   (const char *const[]){"rev-list", "--timestamp",
                                         before ? "--first-parent" : "--no-walk", tip, "--", NULL}))
        return NULL;
    while (git_read(&git, '\n')) {
        char *id = NULL;
        *time = g_ascii_strtoll(git.record, &id, 10);
        if (!before || *time < before)
            return g_strdup(g_strchug(id));
    }
    if (git_finish(exporter, &git, "has no such commit")) {
        fault(exporter->error, FAULT_STUDENT, "The git repository has no commit before that date");
        fault_hint(exporter->error, "If it is a shallow clone, run `git fetch --unshallow` in it.");
    }
    return NULL;
}

static gboolean lacks_content(Exporter *exporter, const char *path)
{
    exporter->unread = g_strdup_printf("lacks the content of %s", path);
    return FALSE;
}

static gboolean export_blob(Exporter *exporter, Git *blobs, const char *mode, const char *id,
                            guint64 size, const char *path)
{
    fprintf(blobs->in, "%s\n", id);
    if (fflush(blobs->in) != 0 || !git_read(blobs, '\n') || !strstr(blobs->record, " blob "))
        return lacks_content(exporter, path);
    gboolean is_link = strcmp(mode, "120000") == 0;
    if (!is_link &&
        !writer_open_file(exporter->writer, path, strcmp(mode, "100755") == 0, exporter->error))
        return FALSE;
    g_autofree char *target = NULL;
    char block[1 << 16];
    for (size_t got = 0; size > 0; size -= got) {
        got = fread(block, 1, MIN(size, sizeof block), blobs->out);
        if (got == 0)
            return lacks_content(exporter, path);
        if (is_link && !target)
            target = g_strndup(block, MIN(got, LONGEST_LINK));
        if (!is_link && !writer_add_block(exporter->writer, block, got, exporter->error))
            return FALSE;
    }
    if (target)
        writer_add_link(exporter->writer, path, target);
    return fgetc(blobs->out) == '\n' || lacks_content(exporter, path);
}

/* "MODE TYPE ID SIZE\tNAME" */
static gboolean export_entry(Exporter *exporter, Git *blobs, const char *entry)
{
    char mode[8];
    char type[8];
    char id[72];
    char digits[24];
    const char *name = strchr(entry, '\t');
    if (!name || sscanf(entry, "%7s %7s %71s %23s", mode, type, id, digits) != 4)
        return lacks_content(exporter, "a folder");
    guint64 size = g_ascii_strtoull(digits, NULL, 10);
    g_autofree char *path = NULL;
    return writer_admit(exporter->writer, name + 1, size, &path, exporter->error) &&
           (!path || strcmp(type, "blob") != 0 ||
            export_blob(exporter, blobs, mode, id, size, path));
}

static gboolean export_commit(Exporter *exporter, const char *commit)
{
    g_auto(Git) listing = {0};
    g_auto(Git) blobs = {0};
    if (!git_start(exporter, &listing, (const char *const[]){"ls-tree", "-rlz", commit, NULL}) ||
        !git_start(exporter, &blobs, (const char *const[]){"cat-file", "--batch", NULL}))
        return FALSE;
    while (git_read(&listing, '\0')) {
        if (!export_entry(exporter, &blobs, listing.record))
            return FALSE;
    }
    return git_finish(exporter, &listing, "lacks a folder's listing") &&
           writer_finish(exporter->writer, exporter->error);
}

json_t *repository_task(const json_t *request, GError **error)
{
    g_autofree char *copy = worker_file(0);
    g_autofree char *folder = g_build_filename(copy, json_get_text(request, "folder"), NULL);
    g_setenv("GIT_DIR", folder, TRUE);
    g_setenv("GIT_CONFIG_NOSYSTEM", "1", TRUE);
    g_setenv("GIT_NO_REPLACE_OBJECTS", "1", TRUE);
    /* Home is the current folder, where the commit's own .gitconfig is about to appear. */
    g_unsetenv("HOME");
    g_autoptr(json_t) notes = json_array();
    g_auto(GStrv) real_folders = json_to_strings(json_object_get(request, "real_folders"));
    g_autoptr(TreeWriter) writer = writer_new(".", (Words)real_folders, notes);
    Exporter exporter = {json_get_text(request, "git"), writer, NULL, error};
    gint64 seconds = 0;
    g_autofree char *commit = find_commit(&exporter, json_get_text(request, "revision"),
                                          (gint64)json_get_number(request, "before"), &seconds);
    if (commit) {
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
        g_autofree char *date =
            time ? g_date_time_format(time, "%F %T UTC") : g_strdup("no valid date");
        json_append_printf(notes, "Graded commit %.12s, of %s", commit, date);
    }
    if (commit && export_commit(&exporter, commit))
        return json_pack("{sO}", "notes", notes);
    g_autofree char *unread = exporter.unread;
    return unread ? json_pack("{so}", "unread", json_text(unread)) : NULL;
}
