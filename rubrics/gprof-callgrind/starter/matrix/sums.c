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

void sum_cols(const int *cells, int n, long *totals)
{
    for (int col = 0; col < n; col++) {
        long total = 0;
        for (int row = 0; row < n; row++)
            total += cells[row * n + col];
        totals[col] = total;
    }
}
