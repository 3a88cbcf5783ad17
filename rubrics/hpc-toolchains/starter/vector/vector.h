#include <stddef.h>

double vector_dot(const double *a, const double *b, size_t count);
double vector_norm(const double *a, size_t count);
