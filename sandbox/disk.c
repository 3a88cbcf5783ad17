#include "sandbox/disk.h"

#include "sandbox/scratch.h"
#include "sandbox/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* An empty file still costs an inode and the time to walk it. */
enum { SMALLEST_ENTRY = 4096, RESERVE_BYTES = 32 << 20 };

/* Any uid can write here, unless Landlock says no. */
static const char *const shared_folders[] = {
    "/tmp/.", "/var/tmp/.", "/dev/shm/.", "/run/lock/.", "/dev/mqueue/.", "/var/crash/.", NULL,
};

typedef struct {
    uid_t uid;
    uint64_t bytes;
    bool measurable;
    dev_t device; /* of the folder being walked */
} Tally;

static bool reaches_shared_folders(const SandboxLayers *layers)
{
    return layers->uid && layers->landlock_abi == 0;
}

static TreeStep add_entry(int parent, const char *name, const struct stat *info, void *data)
{
    (void)parent, (void)name;
    Tally *tally = data;
    uint64_t names = S_ISREG(info->st_mode) && info->st_nlink > 1 ? info->st_nlink : 1;
    uint64_t bytes = (uint64_t)info->st_blocks * S_BLKSIZE / names;
    tally->bytes += bytes > SMALLEST_ENTRY ? bytes : SMALLEST_ENTRY;
    /* Only root can look into a folder that is closed to its owner. */
    bool closed = S_ISDIR(info->st_mode) && (~info->st_mode & (S_IRUSR | S_IXUSR));
    return closed && tally->uid == 0 ? TREE_STOP : TREE_ENTER;
}

/* Everything that the command made in a shared folder lies below folders that are open to all. */
static TreeStep enter_if_open(const struct stat *info)
{
    return info->st_mode & S_IXOTH ? TREE_ENTER : TREE_SKIP;
}

/* A folder on another device is a granted one that is mounted there, and is not walked twice. */
static TreeStep add_own(int parent, const char *name, const struct stat *info, void *data)
{
    Tally *tally = data;
    if (parent == AT_FDCWD)
        tally->device = info->st_dev;
    bool is_mounted = S_ISDIR(info->st_mode) && info->st_dev != tally->device;
    return is_mounted ? TREE_SKIP : add_entry(parent, name, info, data);
}

static TreeStep add_stray(int parent, const char *name, const struct stat *info, void *data)
{
    Tally *tally = data;
    if (info->st_uid != tally->uid)
        return enter_if_open(info);
    tally->measurable &= tree_walk(parent, name, add_entry, tally);
    return TREE_SKIP;
}

static TreeStep remove_stray(int parent, const char *name, const struct stat *info, void *data)
{
    if (info->st_uid != *(const uid_t *)data)
        return enter_if_open(info);
    tree_remove(parent, name);
    return TREE_SKIP;
}

uint64_t disk_used(const Settings *settings, const SandboxLayers *layers)
{
    Tally tally = {.uid = settings->uid, .measurable = true};
    for (size_t i = 0; i < settings->writable.count; i++)
        tally.measurable &= tree_walk(AT_FDCWD, settings->writable.items[i], add_own, &tally);
    for (size_t i = 0; reaches_shared_folders(layers) && shared_folders[i]; i++)
        tree_walk(AT_FDCWD, shared_folders[i], add_stray, &tally);
    return tally.measurable ? tally.bytes : UINT64_MAX;
}

bool disk_nearly_full(const Settings *settings)
{
    struct statvfs disk;
    return settings->writable.count > 0 && statvfs(settings->directory, &disk) == 0 &&
           disk.f_blocks > 0 && (uint64_t)disk.f_bavail * disk.f_frsize < RESERVE_BYTES;
}

static void move_entries(const char *from, const char *to, uid_t uid)
{
    DIR *folder = opendir(from);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct stat info;
        char target[PATH_MAX];
        if (fstatat(dirfd(folder), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
            info.st_uid != uid)
            continue;
        snprintf(target, sizeof target, "%s/%s", to, entry->d_name);
        mkdir(to, 0700);
        if (lstat(to, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == 0)
            renameat(dirfd(folder), entry->d_name, AT_FDCWD, target);
    }
    if (folder)
        closedir(folder);
}

void disk_set_aside(const Settings *settings, const SandboxLayers *layers, bool is_paused)
{
    if (!reaches_shared_folders(layers) || layers->scratch != SCRATCH_SHARED)
        return;
    for (int part = 0; part < SCRATCH_CORES; part++) {
        const char *shared = scratch_host_paths[part];
        char aside[64];
        snprintf(aside, sizeof aside, "%s/.perfgrade-paused-%d", shared, getpid());
        struct stat info;
        if (is_paused) {
            move_entries(shared, aside, settings->uid);
        } else if (lstat(aside, &info) == 0 && info.st_uid == 0) {
            move_entries(aside, shared, settings->uid);
            tree_remove(AT_FDCWD, aside);
        }
    }
}

void disk_sweep(const Settings *settings, const SandboxLayers *layers)
{
    uid_t uid = settings->uid;
    for (size_t i = 0; reaches_shared_folders(layers) && shared_folders[i]; i++)
        tree_walk(AT_FDCWD, shared_folders[i], remove_stray, &uid);
}
