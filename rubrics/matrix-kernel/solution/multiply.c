#include "multiply.h"

#include <string.h>

/* Walks along rows, and adds four rows of b for each time that it loads and stores a row of c. */
void multiply(int n, const double *restrict a, const double *restrict b, double *restrict c)
{
    memset(c, 0, sizeof *c * n * n);
    for (int i = 0; i < n; i++, a += n, c += n) {
        int k = 0;
        for (; k + 4 <= n; k += 4) {
            const double *rows = b + k * n;
            for (int j = 0; j < n; j++)
                c[j] += a[k] * rows[j] + a[k + 1] * rows[n + j] + a[k + 2] * rows[2 * n + j] +
                        a[k + 3] * rows[3 * n + j];
        }
        for (; k < n; k++) {
            for (int j = 0; j < n; j++)
                c[j] += a[k] * b[k * n + j];
        }
    }
}
