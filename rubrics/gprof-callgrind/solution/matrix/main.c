#include "sums.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 60 };

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: %s SIZE rows|cols [SEED]\n", argv[0]);
        return 2;
    }
    int n = atoi(argv[1]);
    unsigned state = argc > 3 ? atoi(argv[3]) : 1;
    int *cells = malloc(sizeof *cells * n * n);
    long *totals = malloc(sizeof *totals * n);
    for (int i = 0; i < n * n; i++)
        cells[i] = (state = state * 1664525 + 1013904223) >> 20;

    unsigned long checksum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        (strcmp(argv[2], "rows") == 0 ? sum_rows : sum_cols)(cells, n, totals);
        for (int i = 0; i < n; i++)
            checksum = checksum * 31 + totals[i];
        /* The cells change, so that one round's totals say nothing of the next round's. */
        int step = checksum % 4096;
        for (int i = 0; i + 8 <= n * n; i += 4) {
            for (int j = 0; j < 4; j++) /* four at once, in one vector instruction */
                cells[i + j] = (cells[i + j] + cells[i + j + 4] + step) & 4095;
        }
    }
    printf("checksum %lu\n", checksum);
    free(cells);
    free(totals);
    return 0;
}
