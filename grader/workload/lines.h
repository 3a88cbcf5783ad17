/* Whether two lines of output say the same. */
#pragma once

#include "grader/base/text.h"
#include "grader/rubric/rubric.h"

/* With a tolerance, numbers are compared by value and runs of blanks as one. */
gboolean lines_match(const OutputRules *rules, Span actual, Span expected);

/* An order in which numbers sort by value. Those within the tolerance of each other tie, and the
 * rest of the line decides. */
int lines_order(const OutputRules *rules, Span a, Span b);

/* If `text` starts with a decimal number, moves past it. */
gboolean lines_take_number(Span *text, double *number);

/* Within the tolerance. NaN and infinities are close to nothing. */
gboolean lines_is_close(const OutputRules *rules, double actual, double expected);
