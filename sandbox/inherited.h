/* What a process inherits from the grader's shell, set to the same values on every host. */
#pragma once

#include "sandbox/report.h"
#include "sandbox/settings.h"

/* Returns NULL, or the step that failed, with errno set. */
const char *inherited_reset(const Settings *settings, const SandboxLayers *layers);
