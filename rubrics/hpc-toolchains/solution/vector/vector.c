#include "vector.h"

#include <math.h>

double vector_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

double vector_norm(const double *a, size_t count)
{
    return sqrt(vector_dot(a, a, count));
}
