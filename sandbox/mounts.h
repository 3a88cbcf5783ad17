/* A mount namespace in which the command's scratch files take the place of the host's. */
#pragma once

#include "sandbox/settings.h"

/* False if the host does not allow it. This process is then half changed, and must end. */
bool mounts_enter(const Settings *settings);
