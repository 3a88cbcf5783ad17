/* The measured pairs against the score curve. Positions are percentages, so that the plot takes
 * any width while its text keeps its size. */
#include "grader/report/html.h"
#include "grader/rubric/curve.h"
#include "grader/timing/series_json.h"

#include <math.h>

enum { PIECES_OF_A_BEND = 12 };

static const double margin = 1.15;
static const double least_tick_gap = 12;

typedef struct {
    Curve curve;
    double least;
    double most;
} Axes;

static double x_of(const Axes *axes, double ratio)
{
    return 100 * log(CLAMP(ratio, axes->least, axes->most) / axes->least) /
           log(axes->most / axes->least);
}

static double y_of(const Axes *axes, double ratio)
{
    return 100 - 100 * curve_share(&axes->curve, ratio);
}

static void append_line(GString *out, const char *style, double x1, double y1, double x2, double y2)
{
    html_printf(out,
                "<line class=\"%s\" x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f%%\"/>\n",
                style, x1, y1, x2, y2);
}

/* From one point to the next. The axis is logarithmic, so a linear curve bends. */
static void append_stretch(GString *out, const Axes *axes, double from, double to)
{
    if (axes->curve.shape == CURVE_STEPS) {
        double level = y_of(axes, from);
        append_line(out, "curve", x_of(axes, from), level, x_of(axes, to), level);
        append_line(out, "curve", x_of(axes, to), level, x_of(axes, to), y_of(axes, to));
        return;
    }
    int pieces = axes->curve.shape == CURVE_LOG ? 1 : PIECES_OF_A_BEND;
    for (int i = 0; i < pieces; i++) {
        double start = from * pow(to / from, (double)i / pieces);
        double end = from * pow(to / from, (double)(i + 1) / pieces);
        append_line(out, "curve", x_of(axes, start), y_of(axes, start), x_of(axes, end),
                    y_of(axes, end));
    }
}

static void append_curve(GString *out, const Axes *axes)
{
    for (int percent = 0; percent <= 100; percent += 50) {
        append_line(out, "grid", 0, 100 - percent, 100, 100 - percent);
        html_printf(out, "<text x=\"-6\" y=\"%d%%\" dy=\"4\" text-anchor=\"end\">%d%%</text>\n",
                    100 - percent, percent);
    }
    double from = axes->least;
    double last_tick = -least_tick_gap;
    for (size_t i = 0; i <= axes->curve.count; i++) {
        double to = i < axes->curve.count ? axes->curve.points[i].ratio : axes->most;
        append_stretch(out, axes, from, to);
        if (x_of(axes, to) >= last_tick + least_tick_gap) {
            last_tick = x_of(axes, to);
            append_line(out, "grid", last_tick, 0, last_tick, 100);
            html_printf(
                out,
                "<text x=\"%.2f%%\" y=\"100%%\" dy=\"18\" text-anchor=\"middle\">%.3gx</text>\n",
                last_tick, to);
        }
        from = to;
    }
}

static void append_pairs(GString *out, const Axes *axes, const json_t *data, const GPtrArray *all)
{
    double low = json_get_number(data, "low");
    double high = json_get_number(data, "high") > 0 ? json_get_number(data, "high") : axes->most;
    double estimate = x_of(axes, json_get_number(data, json_get_text(data, "measure")));
    if (low > 0)
        html_printf(out,
                    "<rect class=\"interval\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>\n",
                    x_of(axes, low), x_of(axes, high) - x_of(axes, low));
    append_line(out, "estimate", estimate, 0, estimate, 100);
    for (guint i = 0; i < all->len; i++) {
        const Series *series = all->pdata[i];
        for (size_t pair = 0; pair < series->count; pair++) {
            Sample sample = series_sample(series, pair);
            html_printf(out,
                        "<circle class=\"%s\" cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"4\"><title>%s, pair "
                        "%zu: %s%.3f</title></circle>\n",
                        sample.at_least ? "bound" : "", x_of(axes, sample.ratio),
                        y_of(axes, sample.ratio), series->workload, pair + 1,
                        sample.at_least ? "at least " : "", sample.ratio);
        }
    }
}

static CurveShape shape_of(const json_t *data)
{
    CurveShape shape = CURVE_STEPS;
    while (shape > CURVE_LOG && !json_is(data, "shape", curve_shape_names[shape]))
        shape--;
    return shape;
}

void html_plot(GString *out, const json_t *data)
{
    const json_t *curve = json_object_get(data, "curve");
    size_t count = json_array_size(curve);
    if (count == 0)
        return;
    g_autofree CurvePoint *points = g_new0(CurvePoint, count);
    JSON_EACH (point, curve)
        points[point_index] = (CurvePoint){json_number_value(json_array_get(point, 0)),
                                           json_number_value(json_array_get(point, 1))};
    Axes axes = {{points, count, shape_of(data)},
                 points[0].ratio / margin,
                 points[count - 1].ratio * margin};
    g_autoptr(GPtrArray) all = series_from_json(json_object_get(data, "series"));
    for (guint i = 0; i < all->len; i++) {
        const Series *series = all->pdata[i];
        for (size_t pair = 0; pair < series->count; pair++) {
            axes.least = fmin(axes.least, series_sample(series, pair).ratio / margin);
            axes.most = fmax(axes.most, series_sample(series, pair).ratio * margin);
        }
    }
    g_string_append(out, "<figure><div class=\"plot\"><svg role=\"img\" aria-label=\"Measured "
                         "pairs on the score curve\">\n");
    append_curve(out, &axes);
    append_pairs(out, &axes, data, all);
    g_string_append(out, "</svg></div><figcaption>Share of the points by measured ratio. Each dot "
                         "is a pair of runs; a hollow one is a "
                         "lower bound. The line is the estimate, and the band its 95% "
                         "interval.</figcaption></figure>\n");
}
