#include "sandbox/mounts.h"

#include "sandbox/proc.h"
#include "sandbox/scratch.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { SPARE_BYTES = 16 << 20 };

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

/* Keeps in view the granted paths that lie in the host's folder, which is the current one. Landlock
 * lets the command write to all below its own, so nothing else may be there, and what it may only
 * read needs a read-only mount. */
static bool carry_over(const char *folder, const StringList *paths, bool is_writable)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *below = scratch_path_below(folder, paths->items[i]);
        if (!below)
            continue;
        const char *source = below + strspn(below, "/");
        char target[PATH_MAX];
        if (!*source || snprintf(target, sizeof target, "%s", paths->items[i]) >= PATH_MAX)
            return false;
        struct stat info;
        if (lstat(source, &info) != 0 || S_ISLNK(info.st_mode))
            continue;
        make_mount_point(target, strlen(folder), S_ISDIR(info.st_mode));
        if (mount(source, target, NULL, MS_BIND, NULL) != 0 || !set_access(target, is_writable))
            return false;
    }
    return true;
}

/* Its size backs up the polled limit, and sits above it so that a poll can name the breach. */
static bool replace(const Settings *settings, const char *folder)
{
    char options[64];
    snprintf(options, sizeof options, "mode=1777,size=%" PRIu64,
             settings->disk_bytes + SPARE_BYTES);
    struct stat info;
    return lstat(folder, &info) == 0 && S_ISDIR(info.st_mode) && chdir(folder) == 0 &&
           mount("tmpfs", folder, "tmpfs", MS_NOSUID | MS_NODEV, options) == 0 &&
           carry_over(folder, &settings->readable, false) &&
           carry_over(folder, &settings->writable, true);
}

static bool replace_cores(const cpu_set_t *cpus)
{
    static const char list[] = "/tmp/.perfgrade-cores";
    const char *hosts = scratch_host_paths[SCRATCH_CORES];
    return CPU_COUNT(cpus) == 0 || access(hosts, F_OK) != 0 ||
           (scratch_list_cores(list, cpus) && mount(list, hosts, NULL, MS_BIND, NULL) == 0 &&
            unlink(list) == 0);
}

bool mounts_enter(Settings *settings)
{
    bool entered = unshare_mounts() && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
    for (int part = 0; entered && part < SCRATCH_CORES; part++)
        entered = replace(settings, scratch_host_paths[part]);
    for (int part = 0; part < SCRATCH_CORES; part++)
        settings->writable.items[settings->writable.count++] = (char *)scratch_host_paths[part];
    return entered && replace_cores(&settings->cpus) && chdir("/") == 0;
}
