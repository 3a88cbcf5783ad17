#include "sandbox/privilege.h"

#include <dirent.h>
#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <unistd.h>

bool privilege_drop_to(uid_t uid)
{
    if (setgroups(0, NULL) != 0 || setresgid(uid, uid, uid) != 0 || setresuid(uid, uid, uid) != 0)
        return false;
    if (setuid(0) == 0 || setgid(0) == 0) {
        errno = EPERM;
        return false;
    }
    return true;
}

/* close_range would do, but Gradescope's kernel is too old for it. */
bool privilege_close_descriptors(int kept)
{
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return false;
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != kept && fd != dirfd(open_files))
            close(fd);
    }
    return closedir(open_files) == 0;
}

void privilege_look_as(uid_t uid)
{
    if (geteuid() == 0 && prctl(PR_CAPBSET_READ, CAP_SYS_PTRACE) == 0) {
        setfsgid(uid);
        setfsuid(uid);
    }
}
