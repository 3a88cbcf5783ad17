#include <stddef.h>

size_t text_length(const char *text);

typedef struct {
    size_t count;
    size_t position_sum;
} Tally;

Tally count_letter(const char *text, char letter);
