/* Answers the calls that the filter stops, and notes the first that the sandbox refuses. */
#pragma once

#include "sandbox/report.h"
#include "sandbox/settings.h"

/* Passes a descriptor from the child to the supervisor. Sets errno on failure. */
bool listener_send_descriptor(int channel, int fd, bool is_listener);

/* The next descriptor, or -1 once the child has closed its end. */
int listener_receive_descriptor(int channel, bool *is_listener);

void listener_answer(int listener, const Settings *settings, pid_t group, SandboxReport *report);
