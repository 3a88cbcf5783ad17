/* The host's Rust toolchain, as confined code sees it. */
#pragma once

#include "grader/jail/jail.h"

#define RUST_OLDEST_CARGO "1.65"

typedef struct {
    char *cargo;
    char *rustc;
    char *version; /* cargo's, such as 1.80.1 */
} RustToolchain;

RustToolchain *rust_find(Jail *jail, GError **error);
void rust_free(RustToolchain *rust);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RustToolchain, rust_free)
