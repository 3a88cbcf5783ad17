#include "sandbox/scratch.h"

#include "sandbox/tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const scratch_host_paths[SCRATCH_PARTS] = {
    "/tmp", "/var/tmp", "/dev/shm", [SCRATCH_CORES] = "/sys/devices/system/cpu/online"};

bool scratch_list_cores(const char *path, const cpu_set_t *cpus)
{
    FILE *list = fopen(path, "wxe");
    if (!list)
        return false;
    int left = CPU_COUNT(cpus);
    for (size_t cpu = 0; left > 0; cpu++) {
        if (CPU_ISSET(cpu, cpus))
            fprintf(list, "%zu%c", cpu, --left ? ',' : '\n');
    }
    return fclose(list) == 0;
}

void scratch_adopt(Settings *settings, int folder)
{
    char *path = settings->mounted_paths[settings->mounted_count++];
    snprintf(path, sizeof *settings->mounted_paths, "/proc/self/fd/%d/.", folder);
    settings->writable.items[settings->writable.count++] = path;
}

static bool make_folder(const char *path, uid_t uid)
{
    return mkdir(path, 0755) == 0 && (!uid || chown(path, uid, uid) == 0);
}

bool scratch_create(Settings *settings)
{
    int parts = CPU_COUNT(&settings->cpus) > 0 ? SCRATCH_PARTS : SCRATCH_CORES;
    for (int part = 0; part < parts; part++) {
        char *path = NULL;
        if (asprintf(&path, "%s-%d", settings->scratch, part) < 0)
            return false;
        settings->scratch_paths[part] = path;
        if (part == SCRATCH_CORES)
            return scratch_list_cores(path, &settings->cpus);
        if (!make_folder(path, settings->uid))
            return false;
        settings->writable.items[settings->writable.count++] = path;
    }
    return true;
}

void scratch_remove(const Settings *settings)
{
    for (int part = 0; part < SCRATCH_PARTS && settings->scratch_paths[part]; part++)
        tree_remove(AT_FDCWD, settings->scratch_paths[part]);
}

const char *scratch_path_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    bool is_below = strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
    return is_below ? path + length : NULL;
}
