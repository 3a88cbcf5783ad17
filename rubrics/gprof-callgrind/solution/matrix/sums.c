#include "sums.h"

void sum_rows(const int *cells, int n, long *totals)
{
    for (int row = 0; row < n; row++) {
        long total = 0;
        for (int col = 0; col < n; col++)
            total += cells[row * n + col];
        totals[row] = total;
    }
}

/* Walks the matrix in the order in which it lies in memory. */
void sum_cols(const int *cells, int n, long *totals)
{
    for (int col = 0; col < n; col++)
        totals[col] = 0;
    for (int row = 0; row < n; row++) {
        for (int col = 0; col < n; col++)
            totals[col] += cells[row * n + col];
    }
}
