/*
 * The control socket's protocol; both ends come from one build. The caller gives the command a
 * turn by sending a double: the total `own_seconds` at which to pause it, or infinity. Each turn is
 * answered by a SandboxReport. Closing the socket ends the command.
 */
#pragma once

#include "sandbox/region_report.h"

#include <stdbool.h>
#include <stdint.h>

/* Marks the variables that are meant for the command. Any user could read them on a command line,
 * and under their own names, such as LD_PRELOAD, they would act on the launcher. */
#define SANDBOX_ENVIRONMENT_PREFIX "FOR_COMMAND_"

/* The `problem` of a host that cannot confine MPI ranks. */
#define SANDBOX_RANKS_PROBLEM "give MPI ranks a network of their own"

typedef enum {
    SANDBOX_EXITED,
    SANDBOX_SIGNALLED,
    SANDBOX_PAUSED, /* its turn is over, and the command waits for the next one */
    SANDBOX_OVER_TIME,
    SANDBOX_OVER_MEMORY,
    SANDBOX_OVER_PROCESSES,
    SANDBOX_OVER_DISK,
    SANDBOX_OVER_OUTPUT,
    SANDBOX_BROKE_REGION,   /* `region.fault` says how */
    SANDBOX_NOT_EXECUTABLE, /* exec failed; `code` is its errno */
    SANDBOX_HOST_FAULT,     /* `problem` names the step, and `code` is its errno */
} SandboxEnd;

/* How the command comes by its /tmp: see scratch.h. */
typedef enum { SCRATCH_SHARED, SCRATCH_MOUNTED, SCRATCH_REDIRECTED } SandboxScratch;

typedef enum {
    SANDBOX_REFUSED_NOTHING,
    SANDBOX_REFUSED_PROCESS,
    SANDBOX_REFUSED_SOCKET,
    SANDBOX_REFUSED_WRITE,
    SANDBOX_REFUSED_PROGRAM,
} SandboxRefusal;

typedef struct {
    bool uid;
    bool seccomp;
    int landlock_abi; /* 0 without Landlock */
    SandboxScratch scratch;
    bool listener; /* the kernel tells the supervisor of refused calls */
} SandboxLayers;

typedef struct {
    SandboxEnd end;
    int code; /* exit status, signal or errno, by `end` */
    SandboxLayers layers;
    double wall_seconds; /* without pauses */
    double cpu_seconds;
    double blocked_seconds;  /* while no thread wanted a core */
    double parallel_seconds; /* while two or more did */
    double own_seconds;      /* what the command is charged: see meter.h */
    bool ran_while_paused;
    uint64_t peak_bytes;
    uint64_t written_bytes; /* through write and its like, if the kernel tells */
    char problem[64];
    SandboxRefusal refusal; /* the first, if there is a listener */
    char refused_path[128];
    RegionReport region;
} SandboxReport;
