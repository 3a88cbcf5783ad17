/* Whether this machine is the one that a rubric was tuned for. */
#pragma once

#include "grader/rubric/rubric.h"

gboolean target_check_host(const Target *target, GError **error);
