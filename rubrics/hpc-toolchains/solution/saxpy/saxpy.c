#include <stdio.h>
#include <stdlib.h>

/* y = a * x + y */
static void saxpy(int n, float a, const float *x, float *y)
{
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 10;
    srand(argc > 2 ? atoi(argv[2]) : 1);
    float *x = malloc(n * sizeof *x);
    float *y = calloc(n, sizeof *y);
    for (int i = 0; i < n; i++)
        x[i] = 1 + rand() % 1000000;
    saxpy(n, 2, x, y);

    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += y[i];
    printf("the sum of all of y is %.0f\n", sum);
    free(x);
    free(y);
    return 0;
}
