#include "sandbox/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Positions in /proc/PID/stat, as proc(5) counts them. */
enum { FIELD_STATE = 3, FIELD_THREADS = 20, FIELD_RESIDENT_PAGES = 24 };

static bool read_again(int fd, char *text, size_t size)
{
    ssize_t length = fd < 0 ? 0 : pread(fd, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool read_text(int parent, const char *path, char *text, size_t size)
{
    int fd = openat(parent, path, O_RDONLY | O_CLOEXEC);
    bool is_read = read_again(fd, text, size);
    if (fd >= 0)
        close(fd);
    return is_read;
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

/* Each live thread tells the same of its process. */
static void count_thread(const char *stat, Census *process)
{
    process->runnable += *stat_field(stat, FIELD_STATE) == 'R';
    if (process->resident_bytes == 0) {
        process->tasks = (unsigned)strtoul(stat_field(stat, FIELD_THREADS), NULL, 10);
        process->resident_bytes =
            strtoull(stat_field(stat, FIELD_RESIDENT_PAGES), NULL, 10) * (uint64_t)getpagesize();
    }
}

/* Asks threads rather than the process, whose entry shows no memory once its main thread ends. */
static Census count_threads(pid_t pid, int main_threads_stat)
{
    Census process = {0};
    char text[1024];
    if (read_again(main_threads_stat, text, sizeof text))
        count_thread(text, &process);
    DIR *threads = process.tasks == 1 ? NULL : open_listing(pid, "task");
    if (!threads)
        return process;
    process = (Census){0};
    for (const char *thread;
         !(process.resident_bytes && process.runnable > 1) && next_number(threads, &thread);) {
        char path[64];
        snprintf(path, sizeof path, "%.32s/stat", thread);
        if (read_text(dirfd(threads), path, text, sizeof text))
            count_thread(text, &process);
    }
    closedir(threads);
    return process;
}

static int compare_files(const void *a, const void *b)
{
    const struct stat *first = a;
    const struct stat *second = b;
    if (first->st_ino != second->st_ino)
        return first->st_ino < second->st_ino ? -1 : 1;
    return (first->st_dev > second->st_dev) - (first->st_dev < second->st_dev);
}

/* `seen` is a search tree of files, since many descriptors can lead to one. */
static bool is_new(const struct stat *file, void **seen)
{
    if (tfind(file, seen, compare_files))
        return false;
    struct stat *copy = malloc(sizeof *copy);
    if (copy && !tsearch(memcpy(copy, file, sizeof *copy), seen, compare_files))
        free(copy);
    return true;
}

static void count_unlinked_files(pid_t pid, Census *census, void **seen)
{
    DIR *files = open_listing(pid, "fd");
    if (!files)
        return;
    for (const char *fd; next_number(files, &fd);) {
        struct stat info;
        if (fstatat(dirfd(files), fd, &info, 0) == 0 && S_ISREG(info.st_mode) && !info.st_nlink &&
            is_new(&info, seen))
            census->unlinked_bytes += (uint64_t)info.st_blocks * S_BLKSIZE;
    }
    closedir(files);
}

/* Each page is divided among the processes that map it. */
static uint64_t proportional_bytes(pid_t pid, uint64_t otherwise)
{
    char path[64];
    char text[512];
    snprintf(path, sizeof path, "/proc/%d/smaps_rollup", pid);
    const char *line = read_text(AT_FDCWD, path, text, sizeof text) ? strstr(text, "\nPss:") : NULL;
    return line ? 1024 * strtoull(line + strlen("\nPss:"), NULL, 10) : otherwise;
}

static void count_member(pid_t pid, int stat, unsigned scope, Census *census, void **files)
{
    Census process = count_threads(pid, stat);
    census->runnable += process.runnable;
    census->tasks += process.tasks;
    census->resident_bytes += scope & CENSUS_SHARES
                                  ? proportional_bytes(pid, process.resident_bytes)
                                  : process.resident_bytes;
    if (process.resident_bytes > census->largest_bytes)
        census->largest_bytes = process.resident_bytes;
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) == 0)
        census->cpu_seconds += proc_clock_seconds(clock);
    if (scope & CENSUS_FILES)
        count_unlinked_files(pid, census, files);
}

int proc_open_stat(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", pid, pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

Census proc_census(pid_t leader, int leaders_stat, unsigned scope)
{
    Census census = {0};
    void *files = NULL;
    count_member(leader, leaders_stat, scope, &census, &files);
    DIR *everyone = scope & CENSUS_GROUP ? opendir("/proc") : NULL;
    for (const char *name; everyone && next_number(everyone, &name);) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid != leader && getpgid(pid) == leader)
            count_member(pid, -1, scope, &census, &files);
    }
    if (everyone)
        closedir(everyone);
    tdestroy(files, free);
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

uint64_t proc_waits(pid_t pid)
{
    static const char label[] = "\nvoluntary_ctxt_switches:";
    char path[64];
    char text[8192];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    const char *line = read_text(AT_FDCWD, path, text, sizeof text) ? strstr(text, label) : NULL;
    return line ? strtoull(line + strlen(label), NULL, 10) : 0;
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

bool proc_write(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool written = fd >= 0 && write(fd, text, strlen(text)) > 0;
    if (fd >= 0)
        close(fd);
    return written;
}
