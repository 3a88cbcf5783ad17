/* Counts the numbers on standard input by their last digit, so that -17 counts as a 7. */
#include <stdio.h>
#include <stdlib.h>

typedef struct Bin {
    int digit;
    int count;
    struct Bin *next;
} Bin;

static Bin *find(Bin *bin, int digit)
{
    while (bin->digit != digit)
        bin = bin->next;
    return bin;
}

int main(void)
{
    Bin bins[10];
    for (int digit = 0; digit < 10; digit++)
        bins[digit] = (Bin){digit, 0, digit < 9 ? &bins[digit + 1] : NULL};
    for (int number; scanf("%d", &number) == 1;)
        find(bins, number % 10)->count++;
    for (int digit = 0; digit < 10; digit++)
        printf("%d: %d\n", digit, bins[digit].count);
    return 0;
}
