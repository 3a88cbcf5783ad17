#include "sandbox/redirect.h"

#include "sandbox/inherited.h"
#include "sandbox/landlock.h"
#include "sandbox/privilege.h"
#include "sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whether the entry of the host's folder that `below` starts with holds one of the paths. */
static bool leads_to_any(const StringList *paths, const char *folder, const char *below)
{
    size_t length = *below ? 1 + strcspn(below + 1, "/") : 0;
    for (size_t i = 0; length > 1 && i < paths->count; i++) {
        const char *granted = scratch_path_below(folder, paths->items[i]);
        if (granted && strncmp(granted, below, length) == 0 &&
            (!granted[length] || granted[length] == '/'))
            return true;
    }
    return false;
}

static bool redirect_path(char path[PATH_MAX], const Settings *settings)
{
    for (int part = 0; part < SCRATCH_PARTS && settings->scratch_paths[part]; part++) {
        const char *folder = scratch_host_paths[part];
        const char *below = scratch_path_below(folder, path);
        char own[PATH_MAX];
        if (below && !leads_to_any(&settings->readable, folder, below) &&
            !leads_to_any(&settings->writable, folder, below) &&
            snprintf(own, sizeof own, "%s%s", settings->scratch_paths[part], below) < PATH_MAX) {
            memcpy(path, own, sizeof own);
            return true;
        }
    }
    return false;
}

bool redirect_paths(Call *call, const Settings *settings)
{
    bool first = redirect_path(call->paths[0], settings);
    return redirect_path(call->paths[1], settings) || first;
}

/* Landlock does not guard modes and times, so ask it whether the file may be written. */
static long change_attributes(const Call *call, int start, bool has_own_uid)
{
    const __u64 *rest = call->stopped.data.args + 1;
    rest += call->shape->paths[0] == NO_ARGUMENT ? 0 : call->shape->paths[0];
    bool sets_times = call->shape->kind == CALL_TIMES;
    const char *path = call->paths[0] + strspn(call->paths[0], "/");
    int flags = O_PATH | (sets_times && rest[1] & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0);
    int fd = *path ? openat(start, path, flags) : start;
    struct stat info;
    if (fd < 0 || fstat(fd, &info) != 0)
        return -errno;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (!has_own_uid && (!S_ISREG(info.st_mode) || open(link, O_WRONLY | O_NONBLOCK) < 0))
        return 0;
    if (!sets_times) {
        mode_t readable_by_grader = has_own_uid ? 0 : S_IRUSR;
        return chmod(link, (rest[0] & ACCESSPERMS) | readable_by_grader) == 0 ? 0 : -errno;
    }
    struct timespec times[2];
    if (rest[0] && pread(call->memory, times, sizeof times, (off_t)rest[0]) != sizeof times)
        return -EFAULT;
    return utimensat(AT_FDCWD, link, rest[0] ? times : NULL, 0) == 0 ? 0 : -errno;
}

static long repeat_call(const Call *call, const int starts[MOST_PATHS])
{
    const CallShape *shape = call->shape;
    __u64 arguments[6];
    memcpy(arguments, call->stopped.data.args, sizeof arguments);
    for (int i = 0; i < MOST_PATHS && shape->paths[i] != NO_ARGUMENT; i++) {
        arguments[shape->paths[i]] = (uintptr_t)call->paths[i];
        if (shape->has_folders)
            arguments[shape->paths[i] - 1] = (__u64)starts[i];
        else if (*call->paths[i] != '/' && fchdir(starts[i]) != 0)
            return -errno;
    }
    /* A descriptor that only names a file cannot be handed over. */
    if (shape->kind == CALL_OPEN && arguments[shape->paths[0] + 1] & O_PATH)
        arguments[shape->paths[0] + 1] &= O_DIRECTORY | O_NOFOLLOW;
    char filled[PATH_MAX];
    if (shape->result != NO_ARGUMENT) {
        arguments[shape->result] = (uintptr_t)filled;
        if (!shape->result_size && arguments[shape->result + 1] > sizeof filled)
            arguments[shape->result + 1] = sizeof filled;
    }
    long result = syscall(shape->number, arguments[0], arguments[1], arguments[2], arguments[3],
                          arguments[4]);
    if (result < 0 || shape->result == NO_ARGUMENT)
        return result < 0 ? -errno : result;
    size_t size = shape->result_size ? shape->result_size : (size_t)result;
    off_t address = (off_t)call->stopped.data.args[shape->result];
    return pwrite(call->memory, filled, size, address) < 0 ? -EFAULT : result;
}

static bool take_commands_rights(const Settings *settings, const SandboxLayers *layers)
{
    signal(SIGXFSZ, SIG_IGN);
    return !inherited_reset(settings, layers) &&
           (!layers->uid || privilege_drop_to(settings->uid)) &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           landlock_confine(settings, layers->landlock_abi);
}

static void carry_out(const Call *call, const Settings *settings, const SandboxLayers *layers)
{
    const CallShape *shape = call->shape;
    int starts[MOST_PATHS] = {call_open_start(call, 0), call_open_start(call, 1)};
    privilege_look_as(0);
    long result = -EACCES;
    if (take_commands_rights(settings, layers))
        result = shape->kind == CALL_MODE || shape->kind == CALL_TIMES
                     ? change_attributes(call, starts[0], layers->uid)
                     : repeat_call(call, starts);
    if (shape->kind == CALL_OPEN && result >= 0)
        call_answer_with_descriptor(call, (int)result,
                                    call->stopped.data.args[shape->paths[0] + 1] & O_CLOEXEC);
    else
        call_answer(call, result);
}

/* The supervisor does not wait, since opening a FIFO can take for ever. */
void redirect_call(Call *call, const Settings *settings, const SandboxLayers *layers, pid_t group)
{
    pid_t process = fork();
    if (process == 0) {
        close(settings->control);
        carry_out(call, settings, layers);
        _exit(0);
    }
    if (process < 0)
        call_answer(call, -errno);
    else
        setpgid(process, group);
}
