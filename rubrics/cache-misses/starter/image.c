#include "image.h"

void rotate(const uint32_t *from, uint32_t *to, int width, int height)
{
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            to[x * height + (height - 1 - y)] = from[y * width + x];
    }
}

void accumulate(const uint32_t *from, uint32_t *to, int width, int height)
{
    for (int x = 0; x < width; x++) {
        uint32_t total = 0;
        for (int y = 0; y < height; y++) {
            total += from[y * width + x];
            to[y * width + x] = total;
        }
    }
}
