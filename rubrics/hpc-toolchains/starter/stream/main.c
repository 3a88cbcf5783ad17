#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

void triad(double *restrict a, const double *restrict b, const double *restrict c, long n, int rounds);

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s ELEMENTS ROUNDS\n", argv[0]);
        return 2;
    }
    long n = atol(argv[1]);
    int rounds = atoi(argv[2]);
    double *a = malloc(3 * n * sizeof *a), *b = a + n, *c = b + n;
    for (long i = 0; i < n; i++) {
        a[i] = 0;
        b[i] = i % 7;
        c[i] = i % 5;
    }

    double start = omp_get_wtime();
    triad(a, b, c, n, rounds);
    double seconds = omp_get_wtime() - start;

    double checksum = 0;
    for (long i = 0; i < n; i++)
        checksum += a[i];
    printf("triad %.1f MB/s\n", 4e-6 * sizeof *a * n * rounds / seconds);
    printf("checksum %.12e\n", checksum);
    free(a);
    return 0;
}
