#include "image.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, LONGEST_SIDE = 8192 };

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    return value ^ value >> 29;
}

int main(int argc, char **argv)
{
    int width = argc > 3 ? atoi(argv[2]) : 0;
    int height = argc > 3 ? atoi(argv[3]) : 0;
    if (width < 1 || height < 1 || width > LONGEST_SIDE || height > LONGEST_SIDE ||
        (strcmp(argv[1], "rotate") != 0 && strcmp(argv[1], "accumulate") != 0)) {
        fprintf(stderr, "usage: %s rotate|accumulate WIDTH HEIGHT [SEED]\n", argv[0]);
        return 2;
    }
    size_t pixels = (size_t)width * height;
    size_t bytes = (pixels * sizeof(uint32_t) + PAGE - 1) / PAGE * PAGE;
    uint32_t *from = aligned_alloc(PAGE, bytes);
    uint32_t *to = aligned_alloc(PAGE, bytes);
    if (!from || !to)
        return 1;
    /* Each pixel's state comes from the one before, so computing pixels again is no shortcut. */
    uint64_t state = argc > 4 ? strtoull(argv[4], NULL, 10) : 1;
    for (size_t i = 0; i < pixels; i++) {
        state = mix(state + i + 1);
        from[i] = (uint32_t)state;
        to[i] = 0;
    }

    (strcmp(argv[1], "rotate") == 0 ? rotate : accumulate)(from, to, width, height);

    uint64_t checksum = 0;
    for (size_t i = 0; i < pixels; i++)
        checksum = mix(checksum + to[i]);
    printf("checksum %" PRIu64 "\n", checksum);
    free(from);
    free(to);
    return 0;
}
