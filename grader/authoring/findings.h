/* The lines of `doctor` and `verify`: {"id", "status", "message", "hint"}. */
#pragma once

#include "grader/base/json.h"

#define FINDING_OK "ok"
#define FINDING_ABSENT "absent" /* only some labs or hosts need it */
#define FINDING_SHORT "short"

/* `hint` may be NULL. */
void findings_add(json_t *findings, const char *id, const char *status, const char *hint,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Adds `failure` with the status `if_failed`, or if that is NULL, `success`. */
void findings_add_outcome(json_t *findings, const char *id, const char *if_failed,
                          const char *success, const GError *failure);
