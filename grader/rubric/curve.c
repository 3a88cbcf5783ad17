#include "grader/rubric/curve.h"

#include "grader/rubric/values.h"

#include <math.h>
#include <stdlib.h>

const char *const curve_shape_names[] = {"log", "ratio", "cost", "steps", NULL};

/* A figure that meets a step exactly must not miss it by the rounding of a division. */
static const double rounding = 1 + 1e-12;

static int by_ratio(const void *a, const void *b)
{
    double difference = ((const CurvePoint *)a)->ratio - ((const CurvePoint *)b)->ratio;
    return (difference > 0) - (difference < 0);
}

static gboolean read_point(Rubric *rubric, const Node *node, CurvePoint *point, GError **error)
{
    g_autofree char *ratio = g_strdelimit(g_strdup(node->key), "xX", ' ');
    if (!values_parse_number(ratio, &point->ratio) || point->ratio <= 0)
        return node_fault(node, error, "expected a ratio above zero as the key, such as 1.5");
    return read_amount(rubric, node, &point->share, error) &&
           (point->share <= 1 ||
            node_fault(node, error, "expected a share of the points, from 0 to 1"));
}

static gboolean read_points(Rubric *rubric, const Node *node, Curve *curve, GError **error)
{
    curve->count = node->children->len;
    curve->points = schema_allocate(rubric, curve->count * sizeof(CurvePoint));
    for (guint i = 0; i < curve->count; i++) {
        if (!read_point(rubric, node_at(node, i), &curve->points[i], error))
            return FALSE;
    }
    qsort(curve->points, curve->count, sizeof(CurvePoint), by_ratio);
    for (const CurvePoint *point = curve->points + 1; point < curve->points + curve->count;
         point++) {
        if (point->ratio == point[-1].ratio || point->share < point[-1].share)
            return node_fault(node, error, "the share must not fall or jump at %g", point->ratio);
    }
    return curve_share(curve, 0) < curve->points[curve->count - 1].share ||
           node_fault(node, error, "every ratio earns the same; let the shares rise");
}

gboolean read_curve(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (node->type != NODE_MAP || node->children->len < 2)
        return node_fault(node, error, "expected two points or more, such as {1.2: 0, 4: 1}");
    return read_points(rubric, node, target, error);
}

gboolean read_steps(Rubric *rubric, const Node *node, void *target, GError **error)
{
    Curve *curve = target;
    if (curve->count > 0)
        return node_fault(node, error, "cannot stand beside `curve`; give one of them");
    if (node->type != NODE_MAP || node->children->len == 0)
        return node_fault(node, error, "expected ratios with their shares, such as {2: 0.5, 4: 1}");
    curve->shape = CURVE_STEPS;
    return read_points(rubric, node, curve, error);
}

gboolean read_linear(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    Curve *curve = target;
    if (curve->shape == CURVE_STEPS)
        return node_fault(node, error, "applies to a `curve`, and not to `steps`");
    return read_choice(node, (const char *const[]){"log", "ratio", "cost", NULL}, &curve->shape,
                       error);
}

static double position(CurveShape shape, double ratio)
{
    if (shape == CURVE_LOG)
        return log(ratio);
    return shape == CURVE_COST ? 1 / ratio : ratio;
}

static double step_share(const Curve *curve, double ratio)
{
    double share = 0;
    for (size_t i = 0; i < curve->count && ratio * rounding >= curve->points[i].ratio; i++)
        share = curve->points[i].share;
    return share;
}

double curve_next_step(const Curve *curve, double ratio)
{
    for (size_t i = 0; curve->shape == CURVE_STEPS && i < curve->count; i++) {
        if (curve->points[i].share > step_share(curve, ratio))
            return curve->points[i].ratio;
    }
    return 0;
}

double curve_share(const Curve *curve, double ratio)
{
    if (curve->shape == CURVE_STEPS)
        return step_share(curve, ratio);
    if (!(ratio > curve->points[0].ratio))
        return curve->points[0].share;
    for (const CurvePoint *to = curve->points + 1; to < curve->points + curve->count; to++) {
        const CurvePoint *from = to - 1;
        double start = position(curve->shape, from->ratio);
        if (ratio * rounding < to->ratio)
            return from->share + (to->share - from->share) *
                                     (position(curve->shape, ratio) - start) /
                                     (position(curve->shape, to->ratio) - start);
    }
    return curve->points[curve->count - 1].share;
}

double curve_top(const Curve *curve)
{
    const CurvePoint *top = curve->points + curve->count - 1;
    while (top > curve->points && top[-1].share == top->share)
        top--;
    return top->ratio;
}
