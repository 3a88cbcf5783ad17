/* Takes lines of a text profile apart. */
#pragma once

#include "grader/base/text.h"

/* Each moves past what it found, and the blanks before it. */
gboolean scan_word(Span *line, const char *word);
gboolean scan_digits(Span *line, double *number); /* with a decimal point or comma, if any */
void scan_blanks(Span *line);

/* The line from `marker`'s last occurrence on, which is cut off `line`. Empty if there is none. */
Span scan_cut_at(Span *line, const char *marker);

gboolean scan_contains(Span line, const char *part);
