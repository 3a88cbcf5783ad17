#include "sandbox/privilege.h"

#include <dirent.h>
#include <errno.h>
#include <grp.h>
#include <stdlib.h>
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
bool privilege_close_descriptors(void)
{
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return false;
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(open_files))
            close(fd);
    }
    return closedir(open_files) == 0;
}
