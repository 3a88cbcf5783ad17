#include "grader/jail/jail.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/jail/view.h"
#include "sandbox/privilege.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REMOVAL_ATTEMPTS = 50, REMOVAL_PAUSE_MICROSECONDS = 100000 };

/* Waits for the grader to go, however it goes. Supervisors may need a moment to end their trees. */
static _Noreturn void be_cleaner(const char *root, int pipe_from_grader)
{
    setsid();
    dup2(pipe_from_grader, STDIN_FILENO);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    privilege_close_descriptors(-1);
    char nothing;
    while (read(STDIN_FILENO, &nothing, 1) > 0)
        continue;
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS && !tree_remove(AT_FDCWD, root); attempt++)
        usleep(REMOVAL_PAUSE_MICROSECONDS);
    _exit(0);
}

static gboolean start_cleaner(Jail *jail, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fault_errno(error, "make", "a pipe");
    jail->cleaner = fork();
    if (jail->cleaner == 0)
        be_cleaner(jail->root, ends[0]);
    close(ends[0]);
    jail->cleaner_pipe = ends[1];
    return jail->cleaner > 0 || fault_errno(error, "start", "a process");
}

/* /var/tmp, since /tmp is often memory, and on another file system than the toolchain. */
static gboolean make_folders(Jail *jail, GError **error)
{
    const char *chosen = g_getenv("TMPDIR");
    g_autofree char *parent = files_real_path(chosen && *chosen ? chosen : "/var/tmp");
    g_autofree char *root = g_build_filename(parent, "perfgrade-XXXXXX", NULL);
    if (!g_mkdtemp_full(root, geteuid() == 0 ? 0711 : 0700)) {
        fault_errno(error, "create a folder in", parent);
        return fault_hint(error, "Set TMPDIR to a folder that you can write to.");
    }
    jail->root = g_steal_pointer(&root);
    jail->tools = g_build_filename(jail->root, "tools", NULL);
    g_autofree char *private = g_build_filename(jail->root, "private", NULL);
    if (mkdir(private, 0700) != 0 || mkdir(jail->tools, 0755) != 0)
        return fault_errno(error, "create a folder in", jail->root);
    jail_hide(jail, jail->root);
    g_ptr_array_add(jail->readable, g_strdup(jail->tools));
    return TRUE;
}

Jail *jail_new(GError **error)
{
    g_autoptr(Jail) jail = g_new0(Jail, 1);
    jail->cleaner_pipe = -1;
    jail->callers_umask = umask(022); /* other uids must be able to read what they are given */
    jail->secrets = g_ptr_array_new_with_free_func(g_free);
    jail->readable = view_system_folders();
    jail->search_path = view_search_path();
    jail->launcher = host_installed_path("libexec/perfgrade/perfgrade-sandbox");
    return make_folders(jail, error) && start_cleaner(jail, error) ? g_steal_pointer(&jail) : NULL;
}

void jail_free(Jail *jail)
{
    if (jail->root)
        files_remove(jail->root);
    if (jail->cleaner_pipe >= 0)
        close(jail->cleaner_pipe);
    if (jail->cleaner > 0) {
        kill(jail->cleaner, SIGKILL);
        waitpid(jail->cleaner, NULL, 0);
    }
    umask(jail->callers_umask);
    g_ptr_array_unref(jail->readable);
    g_ptr_array_unref(jail->secrets);
    g_free(jail->root);
    g_free(jail->tools);
    g_free(jail->launcher);
    g_free(jail->search_path);
    g_free(jail);
}

char *jail_private_path(const Jail *jail, const char *label)
{
    /* The pid keeps forked graders apart, which inherit one random state. */
    return g_strdup_printf("%s/private/%s-%x-%08x%08x", jail->root, label, (unsigned)getpid(),
                           g_random_int(), g_random_int());
}
