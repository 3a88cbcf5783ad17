/* What this host can and cannot do. */
#pragma once

#include "grader/base/json.h"

/* {"host", "sandbox", "noise", "findings"}: see findings.h. The caller owns it. */
json_t *doctor_examine(GError **error);
