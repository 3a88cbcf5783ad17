#include <stdint.h>

/* An image is stored row by row: pixel (x, y) is at [y * width + x]. */

/* Turns `from` a quarter clockwise. `to` is then `height` wide and `width` high. */
void rotate(const uint32_t *from, uint32_t *to, int width, int height);

/* Sets each pixel of `to` to the total of the pixels of `from` at and above it, in its column. */
void accumulate(const uint32_t *from, uint32_t *to, int width, int height);
