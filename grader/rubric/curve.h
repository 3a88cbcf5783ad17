/* From a measured ratio to a share of the points. */
#pragma once

#include "grader/rubric/schema.h"

typedef struct {
    double ratio;
    double share;
} CurvePoint;

/* How the share rises between two points. The cost is the ratio's inverse, such as the time. */
typedef enum { CURVE_LOG, CURVE_RATIO, CURVE_COST, CURVE_STEPS } CurveShape;
extern const char *const curve_shape_names[];

typedef struct {
    CurvePoint *points; /* by rising ratio; shares never fall */
    size_t count;
    CurveShape shape;
} Curve;

/* Each fills a part of the same Curve, in this order. */
FieldReader read_curve;
FieldReader read_steps;
FieldReader read_linear;

/* Flat outside the points, but nothing below the first step. */
double curve_share(const Curve *curve, double ratio);

/* The least ratio above `ratio` at which a step earns more; 0 if there is none. */
double curve_next_step(const Curve *curve, double ratio);

/* The least ratio that earns the curve's highest share. */
double curve_top(const Curve *curve);
