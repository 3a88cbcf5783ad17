#include "image.h"

enum { TILE = 16 }; /* the pixels in one line */

void rotate(const uint32_t *from, uint32_t *to, int width, int height)
{
    for (int top = 0; top < height; top += TILE) {
        for (int left = 0; left < width; left += TILE) {
            for (int y = top; y < top + TILE && y < height; y++) {
                for (int x = left; x < left + TILE && x < width; x++)
                    to[x * height + (height - 1 - y)] = from[y * width + x];
            }
        }
    }
}

void accumulate(const uint32_t *from, uint32_t *to, int width, int height)
{
    for (int x = 0; x < width; x++)
        to[x] = from[x];
    for (int i = width; i < width * height; i++)
        to[i] = to[i - width] + from[i];
}
