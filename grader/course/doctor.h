/* What this host can and cannot do. */
#pragma once

#include "grader/base/json.h"

/* {"host", "sandbox", "findings": [{"id", "status", "message", "hint"}]}, where a status is "ok",
 * "absent" (only some labs or hosts need it) or "short". The caller owns it. */
json_t *doctor_examine(GError **error);
