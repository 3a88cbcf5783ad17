/* The limits that the supervisor polls. */
#pragma once

#include "sandbox/proc.h"
#include "sandbox/report.h"
#include "sandbox/settings.h"

/* Each returns true on a breach, which it then names in the report. */
bool breach_of_limits(const Settings *settings, const Census *census, SandboxReport *report);

/* Walks folders, so it costs more. */
bool breach_of_disk(const Settings *settings, const Census *census, SandboxReport *report);
