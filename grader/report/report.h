/* Reports are pure functions of a result. */
#pragma once

#include "grader/base/json.h"

typedef void Renderer(GString *out, const json_t *subject, gboolean colour);

Renderer report_text;
Renderer report_json;
Renderer report_gradescope;
Renderer report_profile;  /* of a profile's summary */
Renderer report_findings; /* of `doctor` and `verify` */

/* The object that report_gradescope writes. The caller owns it. */
json_t *report_gradescope_object(const json_t *result);

/* The result's notes, and one on its late penalty. The caller owns the array. */
json_t *report_notes(const json_t *result);

/* Said wherever a check is an `error`. */
#define REPORT_NOT_YOUR_FAULT \
    "This is not your fault, and costs you nothing: the check will be graded again."

/* Whether a check has no score yet: it is pending or met an error. */
gboolean report_is_open(const json_t *check);

/* Whether a check lacks points that it asks for, and that no person is yet to give. */
gboolean report_falls_short(const json_t *check);

const json_t *report_find_check(const json_t *result, const char *id);

/* "4 / 6", with " extra" for extra credit. The caller frees it. */
char *report_points(const json_t *scored);

/* One line on the host and the sandbox. The caller frees it. */
char *report_footer(const json_t *result);

/* A few lines of table, if `summary` is that of a profile. */
void report_hot_functions(GString *out, const json_t *summary, const char *indent);

/* Appends each line of `text` after `indent`. */
void report_indent(GString *out, const char *indent, const char *text);

/* Appends `text` in an ANSI style such as "1;32", if `colour` is set. */
void report_paint(GString *out, gboolean colour, const char *style, const char *text);
