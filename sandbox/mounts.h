/* A mount namespace in which the command's own temporary folders take the place of the host's. */
#pragma once

#include "sandbox/settings.h"

/* Adds the new folders to the writable paths. False if the host does not allow it. This process is
 * then half changed, and must end. */
bool mounts_enter(Settings *settings);
