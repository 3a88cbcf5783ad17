/* What the kernel tells about a running command. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

typedef struct {
    uint64_t resident_bytes;
    uint64_t largest_bytes;  /* the resident size of the largest process */
    uint64_t unlinked_bytes; /* of open files that no folder lists */
    unsigned tasks;
    unsigned runnable; /* threads on a core or waiting for one; counting may stop at two */
    double cpu_seconds;
} Census;

typedef struct {
    double running_seconds;
    double queued_seconds;
} Schedule;

typedef enum {
    CENSUS_LEADER = 0,
    CENSUS_GROUP = 1,
    CENSUS_FILES = 2,
    CENSUS_SHARES = 4, /* a page that processes share counts once; slow */
} CensusScope;

/* A descriptor that makes each census of a process with one thread a single read, or -1. */
int proc_open_stat(pid_t pid);

Census proc_census(pid_t leader, int leaders_stat, unsigned scope);

/* The main thread's totals; zeros if the kernel keeps none. Works until the process is reaped. */
Schedule proc_schedule(pid_t pid);

/* How often the main thread has given up its core to wait; 0 if the kernel does not tell. */
uint64_t proc_waits(pid_t pid);

/* By the process and the children that it waited for; 0 if the kernel does not tell. */
uint64_t proc_written_bytes(pid_t pid);

double proc_clock_seconds(clockid_t clock);

/* Writes a setting of the kernel. Sets errno on failure. */
bool proc_write(const char *path, const char *text);
