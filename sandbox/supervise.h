/* Runs a command to its end, in the turns that the caller gives it. */
#pragma once

#include "sandbox/report.h"
#include "sandbox/settings.h"

/* When this returns, no process of the command is left. */
SandboxReport supervise(Settings *settings);
