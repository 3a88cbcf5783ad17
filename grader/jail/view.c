#include "grader/jail/view.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/jail/jail.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *const system_folders[] = {
    "/usr", "/bin",  "/sbin", "/lib",      "/lib32",      "/lib64",       "/libx32",    "/opt",
    "/etc", "/proc", "/sys",  "/dev/zero", "/dev/random", "/dev/urandom", "/nix/store",
};

static const struct {
    const char *program;
    const char *packages;
} well_known[] = {
    {"cargo", "cargo"},          {"rustc", "cargo"},
    {"cc", "build-essential"},   {"c++", "build-essential"},
    {"gcc", "build-essential"},  {"g++", "build-essential"},
    {"clang++", "clang"},        {"ninja", "ninja-build"},
    {"gprof", "binutils"},       {"gcov", "gcc"},
    {"perf", "linux-perf"},      {"ssh", "openssh-client"},
    {"sbatch", "slurm-client"},  {"mpiexec.openmpi", "libopenmpi-dev"},
    {"mpicc", "libopenmpi-dev"},
};

GPtrArray *view_system_folders(void)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++) {
        /* A link such as /lib leads into /usr, and a grant on it would undo jail_hide there. */
        struct stat info;
        if (lstat(system_folders[i], &info) == 0 && !S_ISLNK(info.st_mode))
            g_ptr_array_add(folders, g_strdup(system_folders[i]));
    }
    return folders;
}

static gboolean is_open_to_all(const char *folder)
{
    struct stat info;
    if (stat(folder, &info) != 0 || !(info.st_mode & S_IXOTH))
        return FALSE;
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) == 0 || is_open_to_all(parent);
}

static gboolean is_system_folder(const char *folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++) {
        if (files_relative_to(system_folders[i], folder))
            return TRUE;
    }
    return FALSE;
}

char *view_search_path(void)
{
    GString *path = g_string_new("");
    g_auto(GStrv) entries = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **entry = entries; *entry; entry++) {
        if (!is_system_folder(*entry))
            continue;
        g_autofree char *real = files_real_path(*entry);
        if (is_system_folder(real) && is_open_to_all(real))
            g_string_append_printf(path, "%s:", *entry);
    }
    g_string_append(path, "/usr/bin:/bin");
    return g_string_free(path, FALSE);
}

/* Landlock's rules only grant. So a folder that holds a secret gives way to its other entries. */
static void grant_around(GPtrArray *readable, const char *folder, const char *secret)
{
    g_autoptr(GPtrArray) names = files_children(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(folder, names->pdata[i], NULL);
        if (g_file_test(child, G_FILE_TEST_IS_SYMLINK) || strcmp(child, secret) == 0)
            continue;
        if (files_relative_to(child, secret))
            grant_around(readable, child, secret);
        else
            g_ptr_array_add(readable, g_steal_pointer(&child));
    }
}

void jail_hide(Jail *jail, const char *path)
{
    char *secret = files_real_path(path);
    g_ptr_array_add(jail->secrets, secret);
    for (guint i = jail->readable->len; i-- > 0;) {
        if (!files_relative_to(jail->readable->pdata[i], secret))
            continue;
        g_autofree char *folder = g_ptr_array_steal_index(jail->readable, i);
        if (strcmp(folder, secret) != 0)
            grant_around(jail->readable, folder, secret);
    }
}

void jail_hide_with_neighbours(Jail *jail, const char *path)
{
    g_autofree char *real = files_real_path(path);
    g_autofree char *folder = g_path_get_dirname(real);
    g_autofree char *above = g_path_get_dirname(folder);
    struct stat info;
    gboolean shared = stat(folder, &info) != 0 || info.st_mode & S_ISVTX ||
                      strcmp(folder, "/") == 0 ||
                      (strcmp(above, "/") == 0 && is_system_folder(folder));
    if (!shared)
        jail_hide(jail, folder);
    jail_hide(jail, real);
}

static gboolean is_granted(const Jail *jail, const char *path)
{
    for (guint i = 0; i < jail->readable->len; i++) {
        if (files_relative_to(jail->readable->pdata[i], path))
            return TRUE;
    }
    return FALSE;
}

char *jail_expose(Jail *jail, const char *folder, const char *const *parts, GError **error)
{
    gboolean reachable = geteuid() != 0 || is_open_to_all(folder);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, folder, -1);
    g_autofree char *view =
        reachable ? g_strdup(folder) : g_strdup_printf("%s/%.8s", jail->tools, name);
    for (; *parts; parts++) {
        g_autofree char *original = g_build_filename(folder, *parts, NULL);
        g_autofree char *seen = g_build_filename(view, *parts, NULL);
        if (!g_file_test(original, G_FILE_TEST_IS_DIR))
            continue;
        if (reachable && !is_granted(jail, seen) && strcmp(folder, "/usr") != 0)
            g_ptr_array_add(jail->readable, g_steal_pointer(&seen));
        else if (!reachable && !g_file_test(seen, G_FILE_TEST_EXISTS) &&
                 !files_copy_tree(original, seen, FILES_SHARE | FILES_FOLLOW_LINKS, error))
            return NULL;
    }
    return g_steal_pointer(&view);
}

gboolean jail_program_missing(const char *name, GError **error)
{
    g_autofree char *program = g_path_get_basename(name);
    const char *packages = program;
    for (size_t i = 0; i < G_N_ELEMENTS(well_known); i++) {
        if (strcmp(program, well_known[i].program) == 0)
            packages = well_known[i].packages;
    }
    fault(error, FAULT_HOST, "%s is not installed on this host", name);
    return fault_hint(error, "Install it with: sudo apt-get install %s", packages);
}

char *jail_find_program(const Jail *jail, const char *name, GError **error)
{
    g_auto(GStrv) folders = g_strsplit(jail->search_path, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*name == '/' ? "/" : *folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    jail_program_missing(name, error);
    return NULL;
}
