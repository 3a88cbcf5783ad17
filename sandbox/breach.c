#include "sandbox/breach.h"

#include "sandbox/disk.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A command that gets less than this share of a core cannot be judged by its time. */
enum { STARVATION_FACTOR = 10 };

static uint64_t size_of_stream(int fd)
{
    struct stat info;
    return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;
}

static bool end_with(SandboxReport *report, SandboxEnd end)
{
    report->end = end;
    return true;
}

static bool blame_host(SandboxReport *report, const char *problem, int code)
{
    snprintf(report->problem, sizeof report->problem, "%s", problem);
    report->code = code;
    return end_with(report, SANDBOX_HOST_FAULT);
}

bool breach_of_limits(const Settings *settings, const Census *census, SandboxReport *report)
{
    if (report->peak_bytes > settings->memory_bytes)
        return end_with(report, SANDBOX_OVER_MEMORY);
    if (census->tasks > settings->tasks)
        return end_with(report, SANDBOX_OVER_PROCESSES);
    if (size_of_stream(STDOUT_FILENO) + size_of_stream(STDERR_FILENO) > settings->output_bytes)
        return end_with(report, SANDBOX_OVER_OUTPUT);
    if (report->own_seconds > settings->seconds)
        return end_with(report, SANDBOX_OVER_TIME);
    if (report->wall_seconds > STARVATION_FACTOR * (settings->seconds + 1))
        return blame_host(report, "get enough time on a core", EBUSY);
    return false;
}

bool breach_of_disk(const Settings *settings, const Census *census, SandboxReport *report)
{
    uint64_t listed = disk_used(settings, &report->layers);
    if (listed > settings->disk_bytes || census->unlinked_bytes > settings->disk_bytes - listed)
        return end_with(report, SANDBOX_OVER_DISK);
    return disk_nearly_full(settings) && blame_host(report, "write its files", ENOSPC);
}
