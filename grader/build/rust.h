/* The host's Rust toolchain, as confined code sees it. */
#pragma once

#include "grader/jail/jail.h"

#define RUST_OLDEST_CARGO "1.65"

typedef struct {
    char *cargo;
    char *rustc;
    char *version; /* cargo's, such as 1.80.1, which is rustc's too outside Debian 12 */
} RustToolchain;

/* Takes the `wanted` version, which may be NULL, if rustup has it; else the default one. */
RustToolchain *rust_find(Jail *jail, const char *wanted, GError **error);
gboolean rust_is_version(const RustToolchain *rust, const char *wanted);
void rust_free(RustToolchain *rust);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RustToolchain, rust_free)
