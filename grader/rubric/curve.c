#include "grader/rubric/curve.h"

#include "grader/rubric/values.h"

#include <math.h>
#include <stdlib.h>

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

gboolean read_curve(Rubric *rubric, const Node *node, void *target, GError **error)
{
    Curve *curve = target;
    if (node->type != NODE_MAP || node->children->len < 2)
        return node_fault(node, error, "expected two points or more, such as {1.2: 0, 4: 1}");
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
    return curve->points[0].share < curve->points[curve->count - 1].share ||
           node_fault(node, error, "every ratio earns the same; let the shares rise");
}

double curve_share(const Curve *curve, double ratio)
{
    if (!(ratio > curve->points[0].ratio))
        return curve->points[0].share;
    for (const CurvePoint *to = curve->points + 1; to < curve->points + curve->count; to++) {
        const CurvePoint *from = to - 1;
        if (ratio < to->ratio)
            return from->share + (to->share - from->share) * log(ratio / from->ratio) /
                                     log(to->ratio / from->ratio);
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
