#include "grader/jail/job_folder.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/random.h>
#include <unistd.h>

typedef struct {
    guint64 first;
    guint64 count;
} UidRange;

/* Above the ranges that accounts, directory services and containers are usually given. */
static const UidRange wide_range = {2010000000, 130000000};
/* For a container that has only 65,536 ids. */
static const UidRange narrow_range = {40000, 20000};

static gboolean is_mapped(const char *uid_map, UidRange range)
{
    for (char *at = (char *)uid_map; strpbrk(at, "0123456789");) {
        guint64 first = g_ascii_strtoull(at, &at, 10);
        g_ascii_strtoull(at, &at, 10);
        guint64 count = g_ascii_strtoull(at, &at, 10);
        if (first <= range.first && range.first + range.count <= first + count)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_taken(const Jail *jail, uid_t uid)
{
    g_autofree char *job_folder = g_strdup_printf("%s/job-%08x", jail->root, uid);
    if (getpwuid(uid) || getgrgid(uid) || g_file_test(job_folder, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autoptr(GPtrArray) processes = files_children("/proc");
    for (guint i = 0; i < processes->len; i++) {
        g_autofree char *path = g_build_filename("/proc", processes->pdata[i], NULL);
        struct stat info;
        if (stat(path, &info) == 0 && info.st_uid == uid)
            return TRUE;
    }
    return FALSE;
}

static guint32 random_number(void)
{
    guint32 number = 0;
    return getrandom(&number, sizeof number, 0) == sizeof number ? number : g_random_int();
}

/* A new uid per job: process limits count by uid, across all containers of a host. */
static uid_t pick_uid(const Jail *jail)
{
    g_autofree char *uid_map = NULL;
    if (geteuid() != 0 || jail->unconfined)
        return 0;
    if (!g_file_get_contents("/proc/self/uid_map", &uid_map, NULL, NULL) ||
        is_mapped(uid_map, wide_range))
        return (uid_t)(wide_range.first + random_number() % wide_range.count);
    if (!is_mapped(uid_map, narrow_range))
        return 0;
    for (;;) {
        uid_t uid = (uid_t)(narrow_range.first + random_number() % narrow_range.count);
        if (!is_taken(jail, uid))
            return uid;
    }
}

JobFolder *job_folder_new(Jail *jail, GError **error)
{
    g_autoptr(JobFolder) job_folder = g_new0(JobFolder, 1);
    job_folder->jail = jail;
    job_folder->uid = pick_uid(jail);
    /* Names of one length give both sides of a timing the same stack layout. */
    g_autofree char *path = g_strdup_printf("%s/job-%08x", jail->root,
                                            job_folder->uid ? job_folder->uid : random_number());
    if (mkdir(path, 0750) != 0) {
        fault_errno(error, "create", path);
        return NULL;
    }
    job_folder->path = g_steal_pointer(&path);
    if (job_folder->uid && chown(job_folder->path, 0, job_folder->uid) != 0) {
        fault_errno(error, "give another uid", job_folder->path);
        return NULL;
    }
    return g_steal_pointer(&job_folder);
}

void job_folder_free(JobFolder *job_folder)
{
    if (job_folder->path)
        files_remove(job_folder->path);
    g_free(job_folder->path);
    g_free(job_folder);
}

static TreeStep give(int parent, const char *name, const struct stat *info G_GNUC_UNUSED,
                     void *data)
{
    uid_t uid = ((const JobFolder *)data)->uid;
    return fchownat(parent, name, uid, uid, AT_SYMLINK_NOFOLLOW) == 0 ? TREE_ENTER : TREE_STOP;
}

gboolean job_folder_hand_over(const JobFolder *job_folder, const char *folder, GError **error)
{
    return !job_folder->uid || tree_walk(AT_FDCWD, folder, give, (void *)job_folder) ||
           fault_errno(error, "hand over", folder);
}

static TreeStep take_back(int parent, const char *name, const struct stat *info, void *data)
{
    /* What another uid owns is a hard link that the job made, and not ours to change. */
    if (info->st_uid != ((const JobFolder *)data)->uid)
        return TREE_ENTER;
    mode_t mode = S_ISDIR(info->st_mode) || info->st_mode & S_IXUSR ? 0755 : 0644;
    gboolean taken = fchownat(parent, name, 0, 0, AT_SYMLINK_NOFOLLOW) == 0 &&
                     (S_ISLNK(info->st_mode) || fchmodat(parent, name, mode, 0) == 0);
    return taken ? TREE_ENTER : TREE_STOP;
}

gboolean job_folder_seal(const JobFolder *job_folder, const char *folder, GError **error)
{
    return !job_folder->uid || tree_walk(AT_FDCWD, folder, take_back, (void *)job_folder) ||
           fault_errno(error, "seal", folder);
}
