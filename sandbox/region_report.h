/* What the supervisor and its caller share of a timed region. region.h has the design. */
#pragma once

#include <stdio.h>
#include <string.h>

enum { REGION_DESCRIPTOR = 100, REGION_NAME_BYTES = 128 };

/* Among the first call's inputs: the folder that has a folder 1, 2 and so on for the others. */
#define REGION_LATER_INPUTS ".calls"

typedef enum {
    REGION_SOUND,
    REGION_NEVER_STARTED,
    REGION_NOT_STARTED,
    REGION_STARTED_AGAIN,
    REGION_NOT_STOPPED,
    REGION_TOO_FEW_CALLS,
    REGION_NO_SUCH_INPUT,
    REGION_ASKED_LATE,
    REGION_ASKED_TWICE,
    REGION_RESUMED_ITSELF,
    REGION_BAD_REQUEST,
} RegionFault;

typedef struct {
    double seconds; /* that the call is charged */
    double cpu;
    double blocked;
    double parallel;
} RegionTimes;

typedef struct {
    unsigned files; /* that were asked for */
    unsigned calls; /* that have ended */
    RegionTimes median;
    RegionFault fault;
    char name[REGION_NAME_BYTES]; /* of the file concerned, as the program gave it */
} RegionReport;

/* Outputs lie side by side, whatever folders their names have. */
static inline void region_find_output(const char *folder, const char *name, char *path, size_t size)
{
    snprintf(path, size, "%s/%s", folder, name);
    for (char *at = path + strnlen(folder, size - 2) + 1; (at = strchr(at, '/'));)
        *at = '\\';
}
