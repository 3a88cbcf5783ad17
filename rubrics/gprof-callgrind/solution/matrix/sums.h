/* `cells` is an n by n matrix, row after row. Each function fills n totals. */
void sum_rows(const int *cells, int n, long *totals);
void sum_cols(const int *cells, int n, long *totals);
