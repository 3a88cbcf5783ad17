/* From a measured ratio to a share of the points. */
#pragma once

#include "grader/rubric/schema.h"

typedef struct {
    double ratio;
    double share;
} CurvePoint;

typedef struct {
    CurvePoint *points; /* by rising ratio; shares never fall */
    size_t count;
} Curve;

FieldReader read_curve;

/* Linear in the logarithm of the ratio between points, and flat outside them. */
double curve_share(const Curve *curve, double ratio);

/* The least ratio that earns the curve's highest share. */
double curve_top(const Curve *curve);
