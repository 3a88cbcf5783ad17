/* The system-call policy. */
#pragma once

#include "sandbox/report.h"
#include "sandbox/settings.h"

/* Installs the filter, which also fills the gaps that `layers` leave. Sets errno on failure.
 * If it stops calls for the supervisor, it sends the listener through `channel`. */
bool filter_install(const Settings *settings, const SandboxLayers *layers, int channel);
