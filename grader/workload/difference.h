/* Compares a program's output with the expected one. Pure, and streamed unless `unordered`. */
#pragma once

#include "grader/rubric/rubric.h"

typedef struct {
    char *summary; /* holds nothing of either output */
    char *quote;   /* may be NULL */
} Difference;

/* Takes both texts. */
Difference *difference_new(char *summary, char *quote);
void difference_free(Difference *difference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_free)

/* Each returns the first difference, or NULL. Ends of lines and blank last lines do not count. */
Difference *difference_in_lines(const OutputRules *rules, GBytes *actual, GBytes *expected);
Difference *difference_in_patterns(const OutputRules *rules, const GPtrArray *outputs);

gboolean difference_keeps_any_line(const OutputRules *rules, GBytes *output);
