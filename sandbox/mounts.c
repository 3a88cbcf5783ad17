#include "sandbox/mounts.h"

#include "sandbox/proc.h"
#include "sandbox/scratch.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static bool map_to_itself(const char *map, unsigned id)
{
    char line[32];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    return proc_write(map, line);
}

/* The capabilities that a user namespace gives end at exec. */
static bool unshare_mounts(void)
{
    uid_t uid = geteuid();
    gid_t gid = getegid();
    if (uid == 0)
        return unshare(CLONE_NEWNS) == 0;
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           proc_write("/proc/self/setgroups", "deny") && map_to_itself("/proc/self/uid_map", uid) &&
           map_to_itself("/proc/self/gid_map", gid);
}

/* A user namespace may not drop the flags that the host set. */
static bool set_access(const char *target, bool is_writable)
{
    struct statvfs mounted;
    if (statvfs(target, &mounted) != 0)
        return false;
    unsigned long kept = mounted.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    return is_writable == !(mounted.f_flag & ST_RDONLY) ||
           mount(NULL, target, NULL, MS_REMOUNT | MS_BIND | kept | (is_writable ? 0 : MS_RDONLY),
                 NULL) == 0;
}

/* A failure here shows when the mount fails. */
static void make_mount_point(char *target, size_t existing, bool is_folder)
{
    for (char *slash = target + existing; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(target, 0755);
        *slash = '/';
    }
    if (is_folder)
        mkdir(target, 0755);
    else
        mknod(target, S_IFREG | 0644, 0);
}

/* Keeps in view the granted paths that lie in the host's folder. Landlock lets the command write to
 * all that is below its own, so nothing else may be there, and the mount must refuse writing. */
static bool carry_over(const Settings *settings, int part, const StringList *paths)
{
    const char *own = settings->scratch_paths[part];
    for (size_t i = 0; i < paths->count && paths->items[i] != settings->scratch_paths[0]; i++) {
        const char *below = scratch_path_below(scratch_host_paths[part], paths->items[i]);
        struct stat info;
        if (!below || lstat(paths->items[i], &info) != 0 || S_ISLNK(info.st_mode))
            continue;
        char target[PATH_MAX];
        if (!*below || snprintf(target, sizeof target, "%s%s", own, below) >= PATH_MAX)
            return false;
        make_mount_point(target, strlen(own), S_ISDIR(info.st_mode));
        if (mount(paths->items[i], target, NULL, MS_BIND, NULL) != 0 ||
            !set_access(target, paths == &settings->writable))
            return false;
    }
    return true;
}

static bool replace(const Settings *settings, int part)
{
    const char *own = settings->scratch_paths[part];
    struct stat info;
    if (!own || lstat(scratch_host_paths[part], &info) != 0)
        return true;
    return !S_ISLNK(info.st_mode) && carry_over(settings, part, &settings->readable) &&
           carry_over(settings, part, &settings->writable) &&
           mount(own, scratch_host_paths[part], NULL, MS_BIND | MS_REC, NULL) == 0;
}

bool mounts_enter(const Settings *settings)
{
    bool entered = unshare_mounts() && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
    /* The folder that holds the scratch files goes last, since it shows them read-only. */
    int last = -1;
    for (int part = 0; entered && part < SCRATCH_PARTS; part++) {
        if (scratch_path_below(scratch_host_paths[part], settings->scratch))
            last = part;
        else
            entered = replace(settings, part);
    }
    return entered && (last < 0 || replace(settings, last));
}
