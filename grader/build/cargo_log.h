/* Reads what `cargo build -v --message-format=json` printed. */
#pragma once

#include "grader/build/cargo.h"

/* Sets the build's artifact, main source and flags. Returns FALSE if cargo made no such program. */
gboolean cargo_log_read(Build *build, const CargoSettings *settings, const Job *step);

/* The programs that libtest runs: each with its `kind`, `target`, `source` and `path`. */
json_t *cargo_log_test_programs(const Build *build, const Job *step);

/* Sets the student's fault for a failed build. */
gboolean cargo_log_explain(const Build *build, const char *profile, const Job *step,
                           GError **error);

/* The lines that a manifest needs for an optimised `profile` with debug information. */
char *cargo_profile_lines(const char *profile);
