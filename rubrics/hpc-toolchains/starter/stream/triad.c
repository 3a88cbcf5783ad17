/* Adds b + round * c to a, once in each round. */
void triad(double *restrict a, const double *restrict b, const double *restrict c, long n, int rounds)
{
    for (int round = 1; round <= rounds; round++) {
        for (long i = 0; i < n; i++)
            a[i] += b[i] + round * c[i];
    }
}
