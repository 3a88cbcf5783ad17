#include <stdint.h>

/* Mixes b and c into a, once in each round. It moves as much memory as STREAM's triad does, but no
 * formula gives the result of many rounds at once. */
void triad(uint64_t *restrict a, const uint64_t *restrict b, const uint64_t *restrict c, long n,
           int rounds)
{
    /* A static schedule gives a thread the same elements in every round, so none need wait. */
#pragma omp parallel
    for (int round = 1; round <= rounds; round++) {
#pragma omp for schedule(static) nowait
        for (long i = 0; i < n; i++)
            a[i] = (a[i] ^ b[i]) + (c[i] ^ round);
    }
}
