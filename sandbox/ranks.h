/*
 * What MPI's launchers and ranks get beyond other processes: a network that holds only them, and
 * signals to what a launcher takes for each rank's own process group.
 */
#pragma once

#include "sandbox/call.h"

#include <sys/types.h>

/* Enters a new network, with only the loopback interface, on a host called localhost. It needs
 * root, or the user namespace of mounts_enter. */
bool ranks_enter_network(int channel);

/* Takes the socket that ranks_enter_network sent to the supervisor. */
void ranks_adopt_socket(int fd);

/* Whether the call is one that differs for ranks. */
bool ranks_answers(const Call *call);
void ranks_answer(const Call *call, pid_t group);
