#include <omp.h>
#include <perfgrade.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void triad(uint64_t *restrict a, const uint64_t *restrict b, const uint64_t *restrict c, long n,
           int rounds);

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: python3 make_input.py ELEMENTS SEED && %s ROUNDS\n", argv[0]);
        return 2;
    }
    int rounds = atoi(argv[1]);
    size_t bytes;
    const uint64_t *b = perfgrade_input("bc.bin", &bytes);
    long n = bytes / 2 / sizeof *b;
    uint64_t *a = perfgrade_output("a.bin", n * sizeof *a);

    perfgrade_start();
    double start = omp_get_wtime();
    triad(a, b, b + n, n, rounds);
    double seconds = omp_get_wtime() - start;
    perfgrade_stop();

    printf("triad %.1f MB/s\n", 4e-6 * sizeof *a * n * rounds / seconds);
    return 0;
}
