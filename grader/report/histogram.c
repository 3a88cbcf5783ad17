#include "grader/report/histogram.h"

#include "grader/report/html.h"

#include <math.h>

enum { BINS = 12, LABEL_EVERY = 3 };

static double position_of(double value, Scale scale)
{
    return scale == SCALE_RATIO ? log(fmax(value, 1e-3)) : value;
}

void histogram_append(GString *out, const char *title, const GArray *values, Scale scale,
                      double most)
{
    if (values->len == 0)
        return;
    double low = 0;
    double high = scale == SCALE_RATIO ? log(2) : fmax(most, 1e-9);
    for (guint i = 0; i < values->len; i++) {
        low = fmin(low, position_of(g_array_index(values, double, i), scale));
        high = fmax(high, position_of(g_array_index(values, double, i), scale));
    }
    unsigned counts[BINS] = {0};
    unsigned tallest = 0;
    for (guint i = 0; i < values->len; i++) {
        int bin = (int)fmin((position_of(g_array_index(values, double, i), scale) - low) /
                                (high - low) * BINS,
                            BINS - 1);
        counts[bin]++;
        tallest = MAX(tallest, counts[bin]);
    }
    html_printf(out, "<section><h2>%s</h2><div class=\"bars\">\n", title);
    for (int bin = 0; bin < BINS; bin++)
        html_printf(out, "<div style=\"height:%.1f%%\"><span>%.0u</span></div>\n",
                    100.0 * counts[bin] / tallest, counts[bin]);
    g_string_append(out, "</div><div class=\"ticks faint\">");
    for (int edge = 0; edge <= BINS; edge += LABEL_EVERY) {
        double position = low + (high - low) * edge / BINS;
        html_printf(out, "<span>%.3g%s</span>", scale == SCALE_RATIO ? exp(position) : position,
                    scale == SCALE_RATIO ? "x" : "");
    }
    g_string_append(out, "</div></section>\n");
}
