#include "multiply.h"

void multiply(int n, const double *a, const double *b, double *c)
{
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < n; i++)
            c[i * n + j] = 0;
        for (int k = 0; k < n; k++) {
            for (int i = 0; i < n; i++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
    }
}
