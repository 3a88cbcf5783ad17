#include "sandbox/listener.h"

#include "sandbox/privilege.h"
#include "sandbox/ranks.h"
#include "sandbox/redirect.h"
#include "sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} Rights;

static struct msghdr message_of(struct iovec *data, Rights *rights)
{
    return (struct msghdr){
        .msg_iov = data, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = sizeof *rights};
}

bool listener_send_descriptor(int channel, int fd, Sent what)
{
    Rights rights = {.header = {.cmsg_len = CMSG_LEN(sizeof fd),
                                .cmsg_level = SOL_SOCKET,
                                .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&rights.header), &fd, sizeof fd);
    struct msghdr message = message_of(&(struct iovec){&what, sizeof what}, &rights);
    return sendmsg(channel, &message, MSG_NOSIGNAL) > 0;
}

int listener_receive_descriptor(int channel, Sent *what)
{
    Rights rights = {0};
    struct msghdr message = message_of(&(struct iovec){what, sizeof *what}, &rights);
    int fd = -1;
    if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) > 0 &&
        message.msg_controllen > 0)
        memcpy(&fd, CMSG_DATA(&rights.header), sizeof fd);
    return fd;
}

static void note(SandboxReport *report, SandboxRefusal refusal, const char *path)
{
    if (report->refusal != SANDBOX_REFUSED_NOTHING)
        return;
    report->refusal = refusal;
    snprintf(report->refused_path, sizeof report->refused_path, "%.*s",
             (int)sizeof report->refused_path - 1, path);
}

static bool is_below_any(const char *const *folders, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++) {
        if (scratch_path_below(folders[i], path))
            return true;
    }
    return false;
}

static bool is_listed(const StringList *list, const char *path)
{
    return is_below_any((const char *const *)list->items, list->count, path);
}

/* This is only for the message. The uid and Landlock decide. */
static void note_path(const Call *call, const Settings *settings, SandboxReport *report)
{
    static const char *const streams[] = {"/dev", "/proc"};
    const char *path = call->paths[0];
    CallKind kind = call->shape->kind;
    if (*path != '/' || is_listed(&settings->writable, path) || is_below_any(streams, 2, path) ||
        (is_below_any(scratch_host_paths, SCRATCH_CORES, path) &&
         !is_listed(&settings->readable, path)))
        return;
    if (kind == CALL_MAKE
            ? access(path, F_OK) != 0
            : kind == CALL_OPEN && call->stopped.data.args[call->shape->paths[0] + 1] & O_ACCMODE)
        note(report, SANDBOX_REFUSED_WRITE, path);
    else if (kind == CALL_EXECUTE && !is_listed(&settings->readable, path) &&
             access(path, F_OK) == 0)
        note(report, SANDBOX_REFUSED_PROGRAM, path);
}

static void answer_for_file(Call *call, const Settings *settings, pid_t group,
                            SandboxReport *report)
{
    const SandboxLayers *layers = &report->layers;
    CallKind kind = call->shape->kind;
    note_path(call, settings, report);
    bool is_redirected = layers->scratch == SCRATCH_REDIRECTED && kind != CALL_EXECUTE &&
                         redirect_paths(call, settings);
    bool is_unguarded = (kind == CALL_MODE || kind == CALL_TIMES) && !layers->uid;
    if (is_unguarded && !layers->landlock_abi)
        call_answer(call, 0);
    else if (is_redirected || is_unguarded)
        redirect_call(call, settings, layers, group);
    else
        call_let_through(call);
}

/* A signal makes a stopped call fail unless its handler restarts calls, which that of a shell for
 * SIGCHLD does not. */
static void restart_after_child(const Call *call)
{
    unsigned long flags = 0;
    off_t address = (off_t)(call->stopped.data.args[1] + sizeof(sighandler_t));
    bool is_read = pread(call->memory, &flags, sizeof flags, address) == sizeof flags;
    flags |= SA_RESTART;
    if (is_read && pwrite(call->memory, &flags, sizeof flags, address) < 0)
        call_answer(call, -EFAULT);
    else
        call_let_through(call);
}

static void refuse_socket(const Call *call, SandboxReport *report)
{
    /* libc asks so for its name cache whenever it looks up a user, and does without. */
    const __u64 *arguments = call->stopped.data.args;
    if (arguments[0] != AF_UNIX || arguments[1] != (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK))
        note(report, SANDBOX_REFUSED_SOCKET, "");
    call_answer(call, -EACCES);
}

/* A pool ends its workers so. The process group is the whole tree, and nothing else. */
static void allow_signal_within(const Call *call, pid_t group)
{
    pid_t target = (pid_t)call->stopped.data.args[0];
    long its_group = target > 0 ? getpgid(target) : -(long)target;
    if (target == 0 || its_group == group)
        call_let_through(call);
    else
        call_answer(call, its_group < 0 ? -ESRCH : -EPERM);
}

void listener_answer(int listener, const Settings *settings, pid_t group, SandboxReport *report)
{
    Call call;
    privilege_look_as(settings->uid);
    if (call_receive(&call, listener)) {
        if (call.shape) {
            answer_for_file(&call, settings, group, report);
        } else if (settings->ranks && ranks_answers(&call)) {
            ranks_answer(&call, group);
        } else if (call.stopped.data.nr == SYS_rt_sigaction) {
            restart_after_child(&call);
        } else if (call.stopped.data.nr == SYS_kill) {
            allow_signal_within(&call, group);
        } else if (call.stopped.data.nr == SYS_socket) {
            refuse_socket(&call, report);
        } else {
            note(report, SANDBOX_REFUSED_PROCESS, "");
            call_answer(&call, -ENOSYS);
        }
        call_clear(&call);
    }
    privilege_look_as(0);
}
