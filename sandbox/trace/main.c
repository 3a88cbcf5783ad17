/*
 * perfgrade-trace LOG PROGRAM [ARGUMENT]...: runs a trusted command, and lists the files that it
 * and its children use, however they come by their names.
 *
 * A seccomp filter has the kernel stop each call that takes a path, and tell this process, which
 * notes the path and lets the call go on. That needs Linux 5.7, and unlike ptrace it works under a
 * debugger. This process is under the filter too, so after installing it, it opens no file.
 *
 * The log's format is in record.h.
 */
#include "sandbox/trace/record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 127, NONE = -1 };

typedef struct {
    unsigned number;
    int folder; /* which argument is the descriptor that the path starts from */
    int path;   /* likewise */
    int flags;  /* likewise, for those of open */
    char use;
} Call;

static const Call calls[] = {
    {SYS_openat, 0, 1, 2, TRACE_READ},
    {SYS_openat2, 0, 1, NONE, TRACE_READ},
    {SYS_execve, NONE, 0, NONE, TRACE_READ},
    {SYS_linkat, 0, 1, NONE, TRACE_READ},
    {SYS_newfstatat, 0, 1, NONE, TRACE_LOOKED_UP},
    {SYS_statx, 0, 1, NONE, TRACE_LOOKED_UP},
    {SYS_faccessat, 0, 1, NONE, TRACE_LOOKED_UP},
    {SYS_faccessat2, 0, 1, NONE, TRACE_LOOKED_UP},
    {SYS_renameat2, 2, 3, NONE, TRACE_REPLACED},
#ifdef SYS_renameat
    {SYS_renameat, 2, 3, NONE, TRACE_REPLACED},
#endif
#ifdef SYS_open
    {SYS_rename, NONE, 1, NONE, TRACE_REPLACED},
    {SYS_open, NONE, 0, 1, TRACE_READ},
    {SYS_link, NONE, 0, NONE, TRACE_READ},
    {SYS_stat, NONE, 0, NONE, TRACE_LOOKED_UP},
    {SYS_lstat, NONE, 0, NONE, TRACE_LOOKED_UP},
    {SYS_access, NONE, 0, NONE, TRACE_LOOKED_UP},
#endif
};

enum { CALLS = sizeof calls / sizeof *calls, FILTER_LENGTH = CALLS + 6 };

static int install(struct sock_filter *code, unsigned short length, unsigned flags)
{
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
                        &(struct sock_fprog){length, code});
}

/* Returns the descriptor that the kernel tells of calls through, or -1. */
static int start_listening(void)
{
    struct sock_filter code[FILTER_LENGTH] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (unsigned i = 0; i < CALLS; i++)
        code[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number,
                                                   CALLS - i + 3, 0);
    const struct sock_filter rest[] = {
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigaction, 0, 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SIGCHLD, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};
    memcpy(code + CALLS + 1, rest, sizeof rest);
    /* Linux 5.0 to 5.4 can stop a call but not let it go on. Only later ones know this flag. */
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC_ESRCH, NULL) < 0 &&
        errno != EFAULT)
        return -1;
    int listener = install(code, FILTER_LENGTH, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    if (listener < 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        listener = install(code, FILTER_LENGTH, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    return listener;
}

static void append(int log, char use, const char *folder, const char *path)
{
    struct iovec parts[] = {
        {&use, 1}, {(void *)folder, strlen(folder)}, {(void *)path, strlen(path) + 1}};
    if (writev(log, parts, 3) < 0)
        _exit(EXIT_NOT_STARTED);
}

/* In two parts, since a read that runs into an unmapped page may fail as a whole. */
static bool read_path(pid_t pid, uint64_t address, char path[PATH_MAX])
{
    size_t first = PATH_MAX - address % PATH_MAX;
    struct iovec remote[] = {{(void *)address, first},
                             {(void *)(address + first), PATH_MAX - first}};
    ssize_t size = process_vm_readv(pid, &(struct iovec){path, PATH_MAX}, 1, remote, 2, 0);
    path[size > 0 ? size - 1 : 0] = '\0';
    return size > 0 || errno == EFAULT || errno == ESRCH;
}

static void note(int log, const struct seccomp_notif *stopped, const Call *call)
{
    const __u64 *arguments = stopped->data.args;
    char path[PATH_MAX];
    char folder[PATH_MAX + 1] = "";
    char link[64];
    if (!read_path((pid_t)stopped->pid, arguments[call->path], path))
        append(log, TRACE_INCOMPLETE, "", "");
    if (!*path)
        return;
    if (call->folder == NONE || (int)arguments[call->folder] == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%u/cwd", stopped->pid);
    else
        snprintf(link, sizeof link, "/proc/%u/fd/%d", stopped->pid, (int)arguments[call->folder]);
    ssize_t length = *path == '/' ? 0 : readlink(link, folder, PATH_MAX - 1);
    if (length > 0)
        folder[length] = '/';
    uint64_t flags = call->flags == NONE ? 0 : arguments[call->flags];
    char use = call->use;
    if (flags & O_PATH)
        use = TRACE_LOOKED_UP;
    else if ((flags & O_ACCMODE) == O_WRONLY || flags & (O_TRUNC | O_EXCL | O_APPEND))
        use = TRACE_WRITTEN;
    if (length >= 0)
        append(log, use, folder, path);
}

/* A signal makes a stopped call fail, unless its handler restarts calls. dash's for SIGCHLD does
 * not, so `[ -f file ]` would be false whenever a background job ended at that moment. */
static void restart_after_handler(const struct seccomp_notif *stopped)
{
    unsigned long flags = 0;
    struct iovec ours = {&flags, sizeof flags};
    struct iovec theirs = {(void *)(stopped->data.args[1] + sizeof(sighandler_t)), sizeof flags};
    if (process_vm_readv((pid_t)stopped->pid, &ours, 1, &theirs, 1, 0) > 0) {
        flags |= SA_RESTART;
        process_vm_writev((pid_t)stopped->pid, &ours, 1, &theirs, 1, 0);
    }
}

static void answer(int listener, int log)
{
    struct seccomp_notif stopped = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &stopped) != 0)
        return;
    if (stopped.data.nr == SYS_rt_sigaction)
        restart_after_handler(&stopped);
    for (const Call *call = calls; call < calls + CALLS; call++) {
        if (call->number == (unsigned)stopped.data.nr)
            note(log, &stopped, call);
    }
    ioctl(
        listener, SECCOMP_IOCTL_NOTIF_SEND,
        &(struct seccomp_notif_resp){.id = stopped.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

int main(int argc, char **argv)
{
    int log = argc > 2 ? open(argv[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;
    if (log < 0) {
        fputs("perfgrade-trace needs a log that it can write, and a command.\n", stderr);
        return EXIT_NOT_STARTED;
    }
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, NULL);
    struct pollfd watched[] = {{signalfd(-1, &ended, SFD_CLOEXEC), POLLIN, 0},
                               {start_listening(), POLLIN, 0}};
    if (watched[1].fd < 0)
        append(log, TRACE_INCOMPLETE, "", "");
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_UNBLOCK, &ended, NULL);
        execv(argv[2], argv + 2);
        fprintf(stderr, "Could not start %s: %s\n", argv[2], strerror(errno));
        _exit(EXIT_NOT_STARTED);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0 && poll(watched, 2, -1) >= 0) {
        struct signalfd_siginfo received;
        if (watched[0].revents && read(watched[0].fd, &received, sizeof received) < 0)
            return EXIT_NOT_STARTED;
        if (watched[1].revents)
            answer(watched[1].fd, log);
    }
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    return child > 0 ? WEXITSTATUS(status) : EXIT_NOT_STARTED;
}
