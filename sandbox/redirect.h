/*
 * Carries out a call in the command's place: on its scratch files where the host has no
 * namespaces, and on the modes and times of its own files where it shares the grader's uid.
 *
 * A short-lived process does that, with the command's uid and Landlock rules. So no link or path
 * can lead it to a file that the command could not use by itself.
 */
#pragma once

#include "sandbox/call.h"
#include "sandbox/report.h"
#include "sandbox/settings.h"

/* Rewrites those of the call's paths that name scratch files. False if none does. */
bool redirect_paths(Call *call, const Settings *settings);

/* Starts the process, in the command's process group. It answers the call. */
void redirect_call(Call *call, const Settings *settings, const SandboxLayers *layers, pid_t group);
