/* The one pipeline behind every command: measure into evidence, then score. */
#pragma once

#include "grader/checks/check.h"
#include "grader/intake/intake.h"

Rubric *grade_load_rubric(const char *path, GError **error);

typedef struct {
    Submission submission;
    gboolean own_code;     /* the user's own, which needs no boundary and no particular machine */
    gboolean guarded;      /* the caller has already proved the boundary */
    const char *on;        /* an ssh destination for the checks that run the program; may be NULL */
    Words only;            /* ids of the checks to report; NULL for all */
    const json_t *known;   /* evidence by id that need not be measured again; may be NULL */
    const json_t *earlier; /* evidence by id that a measurement may go on from; may be NULL */
    /* May be NULL. Called with all evidence so far, after each check. */
    void (*on_check)(const json_t *evidence, const Check *check, void *data);
    void *data;
} GradeRequest;

/* Evidence: {"checks": {ID: what its kind measured, or a fault}, "notes", "host", "sandbox",
 * "sources": a digest of the code that the student changed}, with "fault": {...} in place of the
 * checks if the submission could not be opened. Fails only where grading must not start. The
 * caller owns it. */
json_t *grade_measure(Lab *lab, const GradeRequest *request, GError **error);
