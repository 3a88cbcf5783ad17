/* File-system confinement that needs no privilege. */
#pragma once

#include "sandbox/settings.h"

enum {
    LANDLOCK_ABI_USABLE = 2, /* ABI 1 refuses renames across folders, which breaks rustc */
    LANDLOCK_ABI_TRUNCATE = 3,
    LANDLOCK_ABI_SIGNALS = 6,
};

/* The kernel's ABI, or 0 if it has none that is usable. */
int landlock_usable_abi(void);

/* Leaves this process only the granted paths and its standard streams. Sets errno on failure. */
bool landlock_confine(const Settings *settings, int abi);
