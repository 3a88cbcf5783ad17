/* The project's one error type: a GError that says whose fault it is, and what to do next. */
#pragma once

#include "grader/base/failure.h"

#include <jansson.h>

#define FAULT (fault_quark())

typedef enum {
    FAULT_STUDENT, /* becomes a result */
    FAULT_STAFF,   /* a bad rubric, reference or command line */
    FAULT_HOST,    /* as is every GError of another domain */
} FaultKind;

GQuark fault_quark(void);

/* A message's first line stands alone; further lines are quoted as they are. These return FALSE. */
gboolean fault(GError **error, FaultKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
gboolean fault_of_student(GError **error, const Failure *failure);
gboolean fault_errno(GError **error, const char *action, const char *path);
gboolean fault_hint(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean fault_repeat(GError **error, const GError *earlier);

/* Makes a fault of the student's kind the staff's, for code that turns out to be a reference. */
gboolean fault_blame_staff(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

FaultKind fault_kind(const GError *error);
const char *fault_get_hint(const GError *error); /* may be NULL */

/* What fault_of_student was given; NULL for any other fault. */
const Failure *fault_get_failure(const GError *error);

/* Whether it is the student's fault only if it happens again. */
gboolean fault_is_transient(const GError *error);

/* {"fault": "student", "hint", and "message" or else the Failure's members}; the caller owns it. */
json_t *fault_to_json(const GError *error);

/* Returns TRUE and sets `error` if `object` is a fault. */
gboolean fault_from_json(const json_t *object, GError **error);
