#include "sandbox/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static DIR *open_folder(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (fd >= 0 && !folder)
        close(fd);
    return folder;
}

static const char *next_name(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
    return NULL;
}

static bool walk(int parent, const char *name, TreeVisitor visit, void *data, int depth)
{
    struct stat info;
    if (fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    TreeStep step = visit(parent, name, &info, data);
    if (step != TREE_ENTER || !S_ISDIR(info.st_mode))
        return step != TREE_STOP;
    if (depth == TREE_MAX_DEPTH)
        return false;
    DIR *folder = open_folder(parent, name);
    if (!folder)
        return true;
    bool whole = true;
    for (const char *child; whole && (child = next_name(folder));)
        whole = walk(dirfd(folder), child, visit, data, depth + 1);
    closedir(folder);
    return whole;
}

bool tree_walk(int parent, const char *name, TreeVisitor visit, void *data)
{
    return walk(parent, name, visit, data, 0);
}

/* Folders that lie too deep to recurse into move up to the top, for a later pass. */
typedef struct {
    int top;
    unsigned long lifted;
} Removal;

static bool lift(Removal *removal, int parent, const char *name)
{
    char lifted[32];
    do {
        snprintf(lifted, sizeof lifted, "lifted-%lu", removal->lifted++);
    } while (faccessat(removal->top, lifted, F_OK, AT_SYMLINK_NOFOLLOW) == 0);
    return renameat(parent, name, removal->top, lifted) == 0;
}

static bool remove_entry(Removal *removal, int parent, const char *name, int depth)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    if (errno != EISDIR)
        return false;
    if (geteuid() != 0)
        fchmodat(parent, name, S_IRWXU, 0);
    if (depth == TREE_MAX_DEPTH)
        return lift(removal, parent, name);
    DIR *folder = open_folder(parent, name);
    if (!folder)
        return false;
    if (depth == 0)
        removal->top = dirfd(folder);
    unsigned long lifted_before;
    do {
        lifted_before = removal->lifted;
        rewinddir(folder);
        for (const char *child; (child = next_name(folder));)
            remove_entry(removal, dirfd(folder), child, depth + 1);
    } while (depth == 0 && removal->lifted != lifted_before);
    closedir(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool tree_remove(int parent, const char *name)
{
    Removal removal = {.top = -1};
    return remove_entry(&removal, parent, name, 0);
}
