/* The launcher's command line. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum {
    POLICY_RUN,      /* threads only, unless `processes` is set */
    POLICY_DIAGNOSE, /* a run, plus what sanitizers need */
    POLICY_BUILD,
    POLICY_UNPACK, /* parsers of untrusted bytes */
    POLICY_STAFF,  /* trusted code: limits, but no confinement */
} Policy;

typedef struct {
    char **items; /* NULL-terminated; the strings belong to argv or environ */
    size_t count;
} StringList;

enum { SCRATCH_CORES = 3, SCRATCH_PARTS }; /* see scratch.h */

typedef struct {
    Policy policy;
    bool processes;
    bool ranks; /* see ranks.h */
    uid_t uid;  /* 0 keeps the caller's */
    StringList readable;
    StringList writable;
    StringList environment;
    const char *directory;
    cpu_set_t cpus;
    double seconds;
    uint64_t memory_bytes;
    uint64_t disk_bytes;
    uint64_t output_bytes;
    uint64_t stack_bytes; /* 0 keeps the caller's, and its other limits too */
    unsigned tasks;       /* processes and threads */
    int control;          /* the caller's socket, or -1 */
    char **command;
    unsigned calls; /* to time, as region.h says; 0 for none */
    const char *region_inputs;
    const char *region_outputs;
    const char *scratch; /* how the names of the scratch files start; NULL for none */
    char *scratch_paths[SCRATCH_PARTS];
    char mounted_paths[SCRATCH_CORES][32];
    size_t mounted_count;
    const char *cores_library; /* see preload/cores.c; may be NULL */
} Settings;

/* Prints the usage and returns false on a bad command line. Clear the settings either way. */
bool settings_parse(Settings *settings, int argc, char **argv);
void settings_clear(Settings *settings);
