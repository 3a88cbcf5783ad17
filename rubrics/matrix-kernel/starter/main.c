#include "multiply.h"

#include <perfgrade.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    int n = argc == 2 ? atoi(argv[1]) : 0;
    if (n < 1) {
        fprintf(stderr, "usage: %s SIZE\n", argv[0]);
        return 2;
    }
    size_t bytes = sizeof(double) * n * n, a_bytes, b_bytes;
    const double *a = perfgrade_input("a.bin", &a_bytes);
    const double *b = perfgrade_input("b.bin", &b_bytes);
    double *c = perfgrade_output("c.bin", bytes);
    if (a_bytes != bytes || b_bytes != bytes) {
        fprintf(stderr, "The inputs are of another size. Run: python3 make_input.py %d 1\n", n);
        return 2;
    }
    do {
        perfgrade_start();
        double start = now();
        multiply(n, a, b, c);
        double seconds = now() - start;
        perfgrade_stop();
        /* For you. The grader reads its own clock. */
        printf("%.3f ms, %.2f GFLOP/s\n", seconds * 1e3, 2e-9 * n * n * n / seconds);
    } while (perfgrade_again());
    return 0;
}
