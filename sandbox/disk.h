/* The files that a command makes: how much room they take, and removing the stray ones. */
#pragma once

#include "sandbox/report.h"
#include "sandbox/settings.h"

/* Bytes in all that the command can write to; UINT64_MAX if a folder defies measuring. */
uint64_t disk_used(const Settings *settings, const SandboxLayers *layers);

bool disk_nearly_full(const Settings *settings);

/* Where the shared folders are the host's, moves the command's entries out of sight for a pause, or
 * back. The program that runs meanwhile may want the same names. */
void disk_set_aside(const Settings *settings, const SandboxLayers *layers, bool is_paused);

/* Removes what the command left in the host's shared folders. Call it once the tree is gone. */
void disk_sweep(const Settings *settings, const SandboxLayers *layers);
