#include "vector.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    double a[50], b[50];
    srand48(argc > 1 ? atol(argv[1]) : 1);
    for (size_t i = 0; i < 50; i++) {
        a[i] = drand48();
        b[i] = drand48();
    }
    printf("dot %.15g\nnorm %.15g\n", vector_dot(a, b, 50), vector_norm(a, 50));
    return 0;
}
