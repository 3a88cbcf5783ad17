/* What git and `cargo package` do to a student's files. */
#include "grader/base/text.h"
#include "grader/intake/lookup.h"
#include "grader/student/handin.h"

#include <sys/stat.h>

enum { MOST_NAMED = 6 };

typedef struct {
    const char *folder;
    const char *tree;
    gboolean is_crate;
    json_t *notes;
} Search;

/* The student's own git, as they would run it. NULL if it fails, as it does outside a repository.
 */
static char *ask_git(const Search *search, Words arguments)
{
    g_auto(GStrv) command = words_join(
        (const char *const[]){"git", "--no-optional-locks", "-c", "core.fsmonitor=", NULL},
        arguments);
    g_autofree char *out = NULL;
    int status = 0;
    return g_spawn_sync(search->folder, command, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &out, NULL,
                        &status, NULL) &&
                   status == 0
               ? g_steal_pointer(&out)
               : NULL;
}

static gboolean git_agrees(const Search *search, Words arguments)
{
    g_autofree char *out = ask_git(search, arguments);
    return out != NULL;
}

/* The untracked and changed files, relative to the folder. */
static GHashTable *uncommitted_files(const Search *search)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *status = ask_git(
        search, (const char *const[]){"-c", "status.relativePaths=true", "-c", "color.status=never",
                                      "status", "--short", "--no-branch", "--untracked-files=all",
                                      "--no-renames", ".", NULL});
    g_auto(GStrv) lines = g_strsplit(status ? status : "", "\n", 0);
    for (char **line = lines; *line && strlen(*line) > strlen("XY "); line++) {
        const char *name = *line + strlen("XY ");
        g_autofree char *escaped =
            *name == '"' ? g_strndup(name + 1, strlen(name) - 2) : g_strdup(name);
        g_hash_table_add(files, g_strcompress(escaped));
    }
    return files;
}

static void note_left_out(const Search *search, const char *file)
{
    g_autofree char *quoted = g_shell_quote(file);
    if (git_agrees(search, (const char *const[]){"check-ignore", "--", file, NULL}))
        json_append_printf(search->notes,
                           "git ignores %s, so %s leaves it out. Run: git add -f %s && git commit "
                           "-m 'Add my results'",
                           file, search->is_crate ? "`cargo package`" : "a hand-in through git",
                           quoted);
    else if (search->is_crate && !files_is_beneath(search->tree, file))
        json_append_printf(search->notes,
                           "`cargo package` leaves %s out, because of `exclude` or `include` in "
                           "Cargo.toml. Change that line, and check with: "
                           "cargo package --list --allow-dirty",
                           file);
}

/* Unless git tracks the crate, cargo packs no file whose name starts with a dot. */
static void note_lost_config(const Search *search, const char *file)
{
    if (!files_is_beneath(search->folder, file) || files_is_beneath(search->tree, file))
        return;
    if (git_agrees(search,
                   (const char *const[]){"ls-files", "--error-unmatch", "Cargo.toml", NULL})) {
        note_left_out(search, file);
        return;
    }
    json_append_printf(
        search->notes,
        "`cargo package` leaves %s out, since git does not track this crate, so its "
        "settings will not count. Run: %sgit add -f Cargo.toml %s && git commit -m "
        "'Add my settings'",
        file, git_agrees(search, (const char *const[]){"rev-parse", NULL}) ? "" : "git init && ",
        file);
}

static void note_uncommitted(const Search *search, const GPtrArray *files)
{
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GHashTable) uncommitted = uncommitted_files(search);
    unsigned count = 0;
    for (guint i = 0; i < files->len && count <= MOST_NAMED; i++) {
        g_autofree char *quoted = g_shell_quote(files->pdata[i]);
        if (g_hash_table_contains(uncommitted, files->pdata[i]))
            g_string_append_printf(names, " %s", ++count > MOST_NAMED ? "." : quoted);
    }
    if (count > 0)
        json_append_printf(
            search->notes,
            "Some files are not committed, so %s. Run: git add%s && git commit -m 'Finish the lab'",
            search->is_crate ? "`cargo package` will refuse"
                             : "a hand-in through git would lack them",
            names->str);
}

static time_t changed_at(const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    struct stat info;
    return stat(path, &info) == 0 ? info.st_mtime : 0;
}

static void note_age(const Search *search, const char *profile, const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        if (g_regex_match_simple("\\.(rs|c|cc|cpp|h|hpp)$", files->pdata[i], G_REGEX_RAW, 0) &&
            changed_at(search->folder, files->pdata[i]) > changed_at(search->folder, profile) + 1) {
            json_append_printf(search->notes,
                               "%s is older than %s. That is fine if it should show the program "
                               "before your changes",
                               profile, (char *)files->pdata[i]);
            return;
        }
    }
}

void traps_find(Lab *lab, const char *folder, const char *tree, gboolean is_crate, json_t *notes)
{
    Search search = {folder, tree, is_crate, notes};
    g_autoptr(GPtrArray) handed_in = files_list(tree);
    g_autoptr(GPtrArray) wanted = lookup_matches(folder, lab->options.handed_in);
    for (guint i = 0; i < wanted->len; i++) {
        note_left_out(&search, wanted->pdata[i]);
        if (!g_str_has_suffix(wanted->pdata[i], ".md"))
            note_age(&search, wanted->pdata[i], handed_in);
    }
    if (is_crate) {
        note_lost_config(&search, ".cargo/config.toml");
        note_lost_config(&search, ".cargo/config");
    }
    note_uncommitted(&search, handed_in);
}
