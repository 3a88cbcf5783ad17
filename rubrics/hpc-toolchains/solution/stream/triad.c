/* Adds b + round * c to a, once in each round. */
void triad(double *restrict a, const double *restrict b, const double *restrict c, long n, int rounds)
{
    /* A static schedule gives a thread the same elements in every round, so none need wait. */
#pragma omp parallel
    for (int round = 1; round <= rounds; round++) {
#pragma omp for schedule(static) nowait
        for (long i = 0; i < n; i++)
            a[i] += b[i] + round * c[i];
    }
}
