#include "sandbox/call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NO NO_ARGUMENT

static const CallShape shapes[] = {
    {SYS_openat, CALL_OPEN, {1, NO}, true, NO, 0},
    {SYS_newfstatat, CALL_PLAIN, {1, NO}, true, 2, sizeof(struct stat)},
    {SYS_statx, CALL_PLAIN, {1, NO}, true, 4, sizeof(struct statx)},
    {SYS_statfs, CALL_PLAIN, {0, NO}, false, 1, sizeof(struct statfs)},
    {SYS_readlinkat, CALL_PLAIN, {1, NO}, true, 2, 0},
    {SYS_faccessat, CALL_PLAIN, {1, NO}, true, NO, 0},
    {SYS_faccessat2, CALL_PLAIN, {1, NO}, true, NO, 0},
    {SYS_mkdirat, CALL_MAKE, {1, NO}, true, NO, 0},
    {SYS_mknodat, CALL_MAKE, {1, NO}, true, NO, 0},
    {SYS_unlinkat, CALL_PLAIN, {1, NO}, true, NO, 0},
    {SYS_truncate, CALL_PLAIN, {0, NO}, false, NO, 0},
    {SYS_renameat2, CALL_PLAIN, {1, 3}, true, NO, 0},
    {SYS_linkat, CALL_PLAIN, {1, 3}, true, NO, 0},
    {SYS_execve, CALL_EXECUTE, {0, NO}, false, NO, 0},
    {SYS_fchmod, CALL_MODE, {NO, NO}, true, NO, 0},
    {SYS_fchmodat, CALL_MODE, {1, NO}, true, NO, 0},
    {SYS_utimensat, CALL_TIMES, {1, NO}, true, NO, 0},
#ifdef SYS_renameat
    {SYS_renameat, CALL_PLAIN, {1, 3}, true, NO, 0},
#endif
#ifdef SYS_open
    {SYS_open, CALL_OPEN, {0, NO}, false, NO, 0},
    {SYS_stat, CALL_PLAIN, {0, NO}, false, 1, sizeof(struct stat)},
    {SYS_lstat, CALL_PLAIN, {0, NO}, false, 1, sizeof(struct stat)},
    {SYS_readlink, CALL_PLAIN, {0, NO}, false, 1, 0},
    {SYS_access, CALL_PLAIN, {0, NO}, false, NO, 0},
    {SYS_mkdir, CALL_MAKE, {0, NO}, false, NO, 0},
    {SYS_mknod, CALL_MAKE, {0, NO}, false, NO, 0},
    {SYS_rmdir, CALL_PLAIN, {0, NO}, false, NO, 0},
    {SYS_unlink, CALL_PLAIN, {0, NO}, false, NO, 0},
    {SYS_rename, CALL_PLAIN, {0, 1}, false, NO, 0},
    {SYS_link, CALL_PLAIN, {0, 1}, false, NO, 0},
    {SYS_chmod, CALL_MODE, {0, NO}, false, NO, 0},
#endif
};

/* So that creat needs no case of its own. */
static void spell_as_open(struct seccomp_data *data)
{
#ifdef SYS_creat
    if (data->nr == SYS_creat) {
        data->nr = SYS_open;
        data->args[2] = data->args[1];
        data->args[1] = O_WRONLY | O_CREAT | O_TRUNC;
    }
#else
    (void)data;
#endif
}

static void read_path(Call *call, int index)
{
    int argument = call->shape ? call->shape->paths[index] : NO;
    char *path = call->paths[index];
    ssize_t size = argument == NO ? 0
                                  : pread(call->memory, path, PATH_MAX,
                                          (off_t)call->stopped.data.args[argument]);
    if (size <= 0 || !memchr(path, '\0', (size_t)size))
        *path = '\0';
}

bool call_receive(Call *call, int listener)
{
    call->listener = listener;
    call->stopped = (struct seccomp_notif){0};
    call->shape = NULL;
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call->stopped) != 0)
        return false;
    spell_as_open(&call->stopped.data);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (shapes[i].number == call->stopped.data.nr)
            call->shape = &shapes[i];
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/mem", call->stopped.pid);
    call->memory = open(path, O_RDWR | O_CLOEXEC);
    /* If the caller has died, its id may be another process's by now. */
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->stopped.id) != 0) {
        call_clear(call);
        return false;
    }
    for (int index = 0; index < MOST_PATHS; index++)
        read_path(call, index);
    return true;
}

void call_clear(Call *call)
{
    if (call->memory >= 0)
        close(call->memory);
}

int call_open_start(const Call *call, int index)
{
    int argument = call->shape->paths[index];
    int fd = call->shape->has_folders
                 ? (int)call->stopped.data.args[argument == NO ? 0 : argument - 1]
                 : AT_FDCWD;
    char link[64];
    if (*call->paths[index] == '/')
        snprintf(link, sizeof link, "/proc/%u/root", call->stopped.pid);
    else if (fd == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%u/cwd", call->stopped.pid);
    else
        snprintf(link, sizeof link, "/proc/%u/fd/%d", call->stopped.pid, fd);
    return open(link, O_PATH | O_CLOEXEC);
}

void call_answer(const Call *call, long result)
{
    struct seccomp_notif_resp answer = {
        .id = call->stopped.id, .val = result, .error = result < 0 ? (int)result : 0};
    ioctl(call->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

void call_answer_with_descriptor(const Call *call, int fd, bool closes_on_exec)
{
    struct seccomp_notif_addfd added = {
        .id = call->stopped.id, .srcfd = (__u32)fd, .newfd_flags = closes_on_exec ? O_CLOEXEC : 0};
    int number = TEMP_FAILURE_RETRY(ioctl(call->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &added));
    call_answer(call, number < 0 ? -errno : number);
}

void call_let_through(const Call *call)
{
    struct seccomp_notif_resp answer = {.id = call->stopped.id,
                                        .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(call->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
