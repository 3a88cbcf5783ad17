#include "text.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: %s LENGTH LETTER [SEED]\n", argv[0]);
        return 2;
    }
    size_t length = strtoul(argv[1], NULL, 10);
    char *text = calloc(length + 1, 1);
    srand(argc > 3 ? atoi(argv[3]) : 1);
    for (size_t i = 0; i < length; i++)
        text[i] = 'a' + rand() % 26;

    Tally tally = count_letter(text, argv[2][0]);
    printf("found %zu, at positions that add up to %zu\n", tally.count, tally.position_sum);
    free(text);
    return 0;
}
