/* Reports are pure functions of a result. */
#pragma once

#include "grader/score/result.h"

typedef void Renderer(GString *out, const void *subject, gboolean colour);

/* Of a Result. */
Renderer report_text;
Renderer report_result_json;
Renderer report_gradescope;

/* Of JSON: any, a profile's summary, and the findings of `doctor` and `verify`. */
Renderer report_json;
Renderer report_profile;
Renderer report_findings;

/* The object that report_gradescope writes. The caller owns it. */
json_t *report_gradescope_object(const Result *result);

/* The result's notes, and one on its late penalty. The caller owns the array. */
json_t *report_notes(const Result *result);

/* "graded", "rejected" or "error". */
const char *report_status(const Result *result);

/* Said wherever a check is an `error`. */
#define REPORT_NOT_YOUR_FAULT \
    "This is not your fault, and costs you nothing: the check will be graded again."

/* "4 / 6", with " extra" for extra credit. The caller frees it. */
char *report_points(const CheckResult *check);

/* One line on the host and the sandbox. The caller frees it. */
char *report_footer(const Result *result);

/* A few lines of table, if `summary` is that of a profile. */
void report_hot_functions(GString *out, const json_t *summary, const char *indent);

/* Appends each line of `text` after `indent`. */
void report_indent(GString *out, const char *indent, const char *text);

/* Appends `text` in an ANSI style such as "1;32", if `colour` is set. */
void report_paint(GString *out, gboolean colour, const char *style, const char *text);
