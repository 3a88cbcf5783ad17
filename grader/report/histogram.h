#pragma once

#include <glib.h>

typedef enum { SCALE_LINEAR, SCALE_RATIO } Scale;

/* `values` holds doubles. A linear scale runs from 0 to at least `most`. */
void histogram_append(GString *out, const char *title, const GArray *values, Scale scale,
                      double most);
