/* What the files that drive cargo share. */
#pragma once

#include "grader/build/build.h"

typedef struct {
    const char *profile;
    const char *bin;
    const char *test;
    const char *bench;
    const char *example;
    Words features;
    const char *vendor;
    const char *kind; /* of the target: one of the four above, or "lib". NULL for any program */
    const char *name; /* NULL for those two */
} CargoSettings;

/* Runs `cargo ACTION...` with the build's settings, as build_step does. */
Job *cargo_run(Build *build, Words action, GError **error);
