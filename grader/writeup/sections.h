/* What a student added to each section of a template. */
#pragma once

#include "grader/jail/worker.h"

/* An array of {"title", "found", "words", "text", "filler"}. "words" and "text" are what was added,
 * and "filler" is why that is no answer, or "". With no
 * headings in the template there is one section, whose title is "". The caller owns it. */
json_t *sections_compare(const char *template, const char *writeup);

/* Whether two headings are the same but for case, spacing, punctuation and numbering. */
gboolean sections_same_title(const char *a, const char *b);

/* File 0 is the write-up. Files 1 and 2, if given, are the template and the lab's instructions.
 * Request: {"name"}. Reply: {"sections"}, with "quoted" in those copied from the instructions. */
WorkerTask sections_task;
