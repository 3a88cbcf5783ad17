#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void triad(uint64_t *restrict a, const uint64_t *restrict b, const uint64_t *restrict c, long n,
           int rounds);

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: %s ELEMENTS ROUNDS [SEED]\n", argv[0]);
        return 2;
    }
    long n = atol(argv[1]);
    int rounds = atoi(argv[2]);
    uint64_t state = argc > 3 ? atol(argv[3]) : 1;
    uint64_t *a = malloc(3 * n * sizeof *a), *b = a + n, *c = b + n;
    for (long i = 0; i < n; i++) {
        a[i] = 0;
        b[i] = state = state * 6364136223846793005U + 1;
        c[i] = state >> 32 | state << 32;
    }

    double start = omp_get_wtime();
    triad(a, b, c, n, rounds);
    double seconds = omp_get_wtime() - start;

    uint64_t checksum = 0;
    for (long i = 0; i < n; i++)
        checksum = checksum * 31 + a[i];
    printf("triad %.1f MB/s\n", 4e-6 * sizeof *a * n * rounds / seconds);
    printf("checksum %llu\n", (unsigned long long)checksum);
    free(a);
    return 0;
}
