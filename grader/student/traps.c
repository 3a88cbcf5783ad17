/* What git and `cargo package` do to a student's files. */
#include "grader/intake/git.h"
#include "grader/intake/lookup.h"
#include "grader/student/handin.h"

#include <sys/stat.h>

enum { MOST_NAMED = 6 };

typedef struct {
    const char *folder;
    const char *tree;
    gboolean is_crate;
    git_repository *repository; /* may be NULL */
    json_t *notes;
} Search;

static unsigned git_state(const Search *search, const char *file)
{
    g_autofree char *top =
        search->repository ? files_real_path(git_repository_workdir(search->repository)) : NULL;
    g_autofree char *path = g_build_filename(search->folder, file, NULL);
    const char *relative = top ? files_relative_to(top, path) : NULL;
    unsigned state = GIT_STATUS_CURRENT;
    return relative && git_status_file(&state, search->repository, relative) == 0
               ? state
               : GIT_STATUS_CURRENT;
}

static void note_left_out(const Search *search, const char *file)
{
    g_autofree char *quoted = g_shell_quote(file);
    if (git_state(search, file) & GIT_STATUS_IGNORED)
        json_append_printf(search->notes,
                           "git ignores %s, so %s leaves it out. Run: git add -f %s && git commit "
                           "-m 'Add my results'",
                           file, search->is_crate ? "`cargo package`" : "a hand-in through git",
                           quoted);
    else if (search->is_crate && !files_is_beneath(search->tree, file))
        json_append_printf(search->notes,
                           "`cargo package` leaves %s out, because of `exclude` or `include` in "
                           "Cargo.toml. Change that line, and check with: "
                           "cargo package --list",
                           file);
}

static void note_uncommitted(const Search *search, const GPtrArray *files)
{
    g_autoptr(GString) names = g_string_new("");
    unsigned count = 0;
    for (guint i = 0; search->repository && i < files->len && count <= MOST_NAMED; i++) {
        unsigned state = git_state(search, files->pdata[i]);
        g_autofree char *quoted = g_shell_quote(files->pdata[i]);
        if (state != GIT_STATUS_CURRENT && !(state & GIT_STATUS_IGNORED))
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

static git_repository *open_repository(const char *folder)
{
    git_repository *repository = NULL;
    git_libgit2_init();
    if (git_repository_open_ext(&repository, folder, 0, NULL) == 0 &&
        git_repository_is_bare(repository))
        g_clear_pointer(&repository, git_repository_free);
    return repository;
}

void traps_find(Lab *lab, const char *folder, const char *tree, gboolean is_crate, json_t *notes)
{
    g_autoptr(git_repository) repository = open_repository(folder);
    Search search = {folder, tree, is_crate, repository, notes};
    g_autoptr(GPtrArray) handed_in = files_list(tree);
    g_autoptr(GPtrArray) wanted = lookup_matches(folder, lab->options.handed_in);
    for (guint i = 0; i < wanted->len; i++) {
        note_left_out(&search, wanted->pdata[i]);
        if (!g_str_has_suffix(wanted->pdata[i], ".md"))
            note_age(&search, wanted->pdata[i], handed_in);
    }
    note_uncommitted(&search, handed_in);
}
