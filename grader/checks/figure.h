/* Figures in a harness's output, with their units. Nothing here runs a program. */
#pragma once

#include "grader/rubric/values.h"

typedef struct {
    double value;  /* in `unit`, which has no prefix: 2 ms is 0.002 s */
    char unit[16]; /* "s" for any time; "" if it has none that is known */
} Figure;

/* Reads the number that `text` starts with, and the unit after it. Returns how many bytes they
 * take, or 0 if there is no number, or its separators could mean two things. */
size_t figure_parse(const char *text, Figure *figure);

typedef enum { FORMAT_GOOGLE_BENCHMARK, FORMAT_CRITERION, FORMAT_PATTERN } FigureFormat;

typedef struct {
    char *name; /* of the benchmark; "" for a pattern's match */
    char *text; /* from the number on */
} FigureRow;

GArray *figure_new_rows(void);

/* Appends the rows in `output`, which came from `source`. `pattern` serves FORMAT_PATTERN. */
void figure_find_rows(FigureFormat format, const GRegex *pattern, GBytes *output,
                      const char *source, GArray *rows);
