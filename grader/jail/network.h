/* Whether this host can give MPI ranks a network of their own. */
#pragma once

#include "grader/jail/jail.h"

/* Tries it. Fails with the host's fault, and the way out as the hint. */
gboolean network_probe(Jail *jail, GError **error);
