#include "grader/profile/scan.h"

enum { MOST_DIGITS = 30 };

static void advance(Span *line, size_t count)
{
    line->start += count;
    line->length -= count;
}

void scan_blanks(Span *line)
{
    while (line->length > 0 && (*line->start == ' ' || *line->start == '\t'))
        advance(line, 1);
}

gboolean scan_word(Span *line, const char *word)
{
    Span rest = *line;
    scan_blanks(&rest);
    if (rest.length < strlen(word) || memcmp(rest.start, word, strlen(word)) != 0)
        return FALSE;
    advance(&rest, strlen(word));
    *line = rest;
    return TRUE;
}

gboolean scan_digits(Span *line, double *number)
{
    scan_blanks(line);
    double value = 0;
    double scale = 0;
    size_t at = 0;
    for (; at < MIN(line->length, MOST_DIGITS); at++) {
        char character = line->start[at];
        if (g_ascii_isdigit(character)) {
            value = value * 10 + (character - '0');
            scale *= 10;
        } else if (at > 0 && scale == 0 && (character == '.' || character == ',')) {
            scale = 1;
        } else {
            break;
        }
    }
    advance(line, at);
    *number = scale > 0 ? value / scale : value;
    return at > 0;
}

Span scan_cut_at(Span *line, const char *marker)
{
    const char *found = g_strrstr_len(line->start, (gssize)line->length, marker);
    size_t kept = found ? (size_t)(found - line->start) : line->length;
    Span cut = {line->start + kept, line->length - kept};
    line->length = kept;
    return cut;
}

gboolean scan_contains(Span line, const char *part)
{
    return memmem(line.start, line.length, part, strlen(part)) != NULL;
}
