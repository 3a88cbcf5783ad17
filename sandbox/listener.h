/* Answers the calls that the filter stops, and notes the first that the sandbox refuses. */
#pragma once

#include "sandbox/report.h"
#include "sandbox/settings.h"

typedef enum { SENT_NAMESPACE, SENT_REGION, SENT_FOLDER, SENT_RANKS_SOCKET, SENT_LISTENER } Sent;

/* Passes a descriptor from the child to the supervisor. Sets errno on failure. */
bool listener_send_descriptor(int channel, int fd, Sent what);

/* The next descriptor, or -1 if none is left. */
int listener_receive_descriptor(int channel, Sent *what);

void listener_answer(int listener, const Settings *settings, pid_t group, SandboxReport *report);
