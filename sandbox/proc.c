#include "sandbox/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Positions in /proc/PID/stat, as proc(5) counts them. */
enum { FIELD_STATE = 3, FIELD_THREADS = 20, FIELD_RESIDENT_PAGES = 24 };

static bool read_text(int parent, const char *path, char *text, size_t size)
{
    int fd = openat(parent, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static DIR *open_listing(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return opendir(path);
}

static bool next_number(DIR *listing, const char **name)
{
    for (const struct dirent *entry; (entry = readdir(listing));) {
        *name = entry->d_name;
        if (**name >= '0' && **name <= '9')
            return true;
    }
    return false;
}

/* The command picks its own name, which may hold spaces and brackets: count from its end. */
static const char *stat_field(const char *text, int field)
{
    const char *at = strrchr(text, ')');
    for (int passed = FIELD_STATE - 1; at && passed < field; passed++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "0";
}

/* Asks threads rather than the process, whose entry shows no memory once its main thread ends. */
static void count_process(pid_t pid, Census *census)
{
    DIR *threads = open_listing(pid, "task");
    if (!threads)
        return;
    uint64_t pages = 0;
    unsigned tasks = 0;
    for (const char *thread; !(pages && census->runnable > 1) && next_number(threads, &thread);) {
        char path[64];
        char text[1024];
        snprintf(path, sizeof path, "%.32s/stat", thread);
        if (!read_text(dirfd(threads), path, text, sizeof text))
            continue;
        census->runnable += *stat_field(text, FIELD_STATE) == 'R';
        if (!pages) {
            tasks = (unsigned)strtoul(stat_field(text, FIELD_THREADS), NULL, 10);
            pages = strtoull(stat_field(text, FIELD_RESIDENT_PAGES), NULL, 10);
        }
    }
    closedir(threads);
    census->tasks += tasks;
    census->resident_bytes += pages * (uint64_t)getpagesize();
}

static void count_unlinked_files(pid_t pid, Census *census)
{
    DIR *files = open_listing(pid, "fd");
    if (!files)
        return;
    for (const char *fd; next_number(files, &fd);) {
        struct stat info;
        if (fstatat(dirfd(files), fd, &info, 0) == 0 && S_ISREG(info.st_mode) && !info.st_nlink)
            census->unlinked_bytes += (uint64_t)info.st_blocks * S_BLKSIZE;
    }
    closedir(files);
}

static void count_member(pid_t pid, unsigned scope, Census *census)
{
    count_process(pid, census);
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) == 0)
        census->cpu_seconds += proc_clock_seconds(clock);
    if (scope & CENSUS_FILES)
        count_unlinked_files(pid, census);
}

Census proc_census(pid_t leader, unsigned scope)
{
    Census census = {0};
    count_member(leader, scope, &census);
    DIR *everyone = scope & CENSUS_GROUP ? opendir("/proc") : NULL;
    if (!everyone)
        return census;
    for (const char *name; next_number(everyone, &name);) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid != leader && getpgid(pid) == leader)
            count_member(pid, scope, &census);
    }
    closedir(everyone);
    return census;
}

Schedule proc_schedule(pid_t pid)
{
    char path[64];
    char text[128];
    snprintf(path, sizeof path, "/proc/%d/schedstat", pid);
    if (!read_text(AT_FDCWD, path, text, sizeof text))
        return (Schedule){0};
    char *rest = NULL;
    double running = strtod(text, &rest);
    return (Schedule){running / 1e9, strtod(rest, NULL) / 1e9};
}

uint64_t proc_written_bytes(pid_t pid)
{
    char path[64];
    char text[512];
    snprintf(path, sizeof path, "/proc/%d/io", pid);
    const char *line = read_text(AT_FDCWD, path, text, sizeof text) ? strstr(text, "wchar:") : NULL;
    return line ? strtoull(line + strlen("wchar:"), NULL, 10) : 0;
}

double proc_clock_seconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
