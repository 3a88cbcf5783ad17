/*
 * Times the calls that a program marks with perfgrade.h, and trusts the program with nothing.
 *
 * The two share one memory file: a request, and then the inputs and outputs. The program writes a
 * request and stops itself. The kernel tells the supervisor once every thread has stopped. Only
 * then are inputs filled, clocks read and outputs taken. That needs nothing newer than Linux 3.17.
 *
 * Each call has inputs of its own, so an answer that is remembered from one is worthless in the
 * next. A forked snapshot could reuse one input, but its copies could pass the answer on.
 */
#pragma once

#include "sandbox/meter.h"

enum { REGION_MOST_BUFFERS = 64 };

/* As in grader/assets/perfgrade.h and perfgrade.rs. */
typedef enum { ASK_NOTHING, ASK_INPUT, ASK_OUTPUT, ASK_START, ASK_STOP } RegionAsk;
typedef struct {
    uint64_t ask;
    uint64_t size;
    uint64_t offset;
    uint64_t calls_left;
    char name[REGION_NAME_BYTES];
} RegionRequest;

/* Running totals, in seconds. */
typedef struct {
    double wall;
    double cpu;
    double blocked;
    double parallel;
    Schedule main_thread;
    uint64_t waits;
} RegionClocks;

typedef struct {
    const Settings *settings;
    Meter *meter;
    pid_t child;
    int memory;             /* the shared file */
    uint64_t end;           /* of what is handed out in it */
    uint64_t output_bytes;  /* of one call */
    RegionRequest *buffers; /* the inputs and outputs, as they were granted */
    size_t buffer_count;
    RegionTimes *calls;
    bool is_open;
    RegionClocks at_start;
} Region;

typedef enum {
    REGION_NOT_ASKED,
    REGION_ANSWERED,
    REGION_CALL_ENDED, /* the program is still stopped, for the caller to resume */
    REGION_FAILED,     /* the report says why */
} RegionStep;

/* In the child: makes the shared file, and sends it to the supervisor. */
bool region_share(int channel);

/* Before the child can ask. Returns false, with errno set, if memory is short. */
bool region_prepare(Region *region, const Settings *settings, Meter *meter);

/* Whether all of the child's threads have stopped, since this was last asked. */
bool region_has_stopped(pid_t child);

/* Since the start of the call that is under way; infinite if none is. */
double region_open_seconds(const Region *region);

/* Answers a child that has stopped. */
RegionStep region_serve(Region *region, pid_t child);

/* Reports the median call, or that calls are missing. */
void region_finish(Region *region);
