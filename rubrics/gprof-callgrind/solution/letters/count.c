#include "text.h"

/* How often `letter` occurs in `text`, and the sum of its positions. */
Tally count_letter(const char *text, char letter)
{
    Tally tally = {0, 0};
    size_t length = text_length(text);
    for (size_t i = 0; i < length; i++) {
        if (text[i] == letter) {
            tally.count++;
            tally.position_sum += i;
        }
    }
    return tally;
}
