#include "grader/workload/lines.h"

#include <math.h>

enum { LONGEST_NUMBER = 400 };

static void advance(Span *text, size_t count)
{
    text->start += count;
    text->length -= count;
}

static size_t skip_digits(Span text, size_t at)
{
    while (at < text.length && at < LONGEST_NUMBER && g_ascii_isdigit(text.start[at]))
        at++;
    return at;
}

static size_t skip_one_of(Span text, size_t at, char a, char b)
{
    return at < text.length && (text.start[at] == a || text.start[at] == b) ? at + 1 : at;
}

/* strtod alone would also take "nan", "inf" and hexadecimal, and read past the line. */
static size_t number_length(Span text)
{
    size_t first = skip_one_of(text, 0, '-', '+');
    size_t end = skip_digits(text, first);
    size_t point = skip_one_of(text, end, '.', '.');
    if (skip_digits(text, point) > point)
        end = skip_digits(text, point);
    if (end == first)
        return 0;
    size_t marker = skip_one_of(text, end, 'e', 'E');
    size_t exponent = skip_one_of(text, marker, '-', '+');
    return marker > end && skip_digits(text, exponent) > exponent ? skip_digits(text, exponent)
                                                                  : end;
}

gboolean lines_take_number(Span *text, double *number)
{
    size_t length = number_length(*text);
    if (length == 0)
        return FALSE;
    char copy[LONGEST_NUMBER + 1];
    memcpy(copy, text->start, length);
    copy[length] = '\0';
    *number = g_ascii_strtod(copy, NULL);
    advance(text, length);
    return TRUE;
}

static gboolean skip_blanks(Span *text)
{
    size_t before = text->length;
    while (text->length > 0 && (*text->start == ' ' || *text->start == '\t'))
        advance(text, 1);
    return text->length < before;
}

gboolean lines_is_close(const OutputRules *rules, double actual, double expected)
{
    double scale = expected == 0 ? 1 : fabs(expected);
    return isfinite(actual) && isfinite(expected) &&
           fabs(actual - expected) <= fmax(rules->tolerance * scale, rules->absolute_tolerance);
}

/* Whether both could pass for the same expected number. */
static gboolean could_be_one(const OutputRules *rules, double a, double b)
{
    double middle = a / 2 + b / 2;
    return (lines_is_close(rules, a, middle) && lines_is_close(rules, b, middle)) ||
           (lines_is_close(rules, a, 0) && lines_is_close(rules, b, 0));
}

typedef struct {
    enum { TOKEN_END, TOKEN_NUMBER, TOKEN_CHARACTER } type;
    double value;
} Token;

/* Blanks before a number are padding, which a change of sign or width moves. */
static Token take_token(Span *text)
{
    Token token = {TOKEN_NUMBER, 0};
    gboolean blank = skip_blanks(text);
    if (text->length == 0)
        return (Token){TOKEN_END, 0};
    if (lines_take_number(text, &token.value))
        return token;
    token = (Token){TOKEN_CHARACTER, blank ? ' ' : (guchar)*text->start};
    advance(text, blank ? 0 : 1);
    return token;
}

static int byte_order(Span a, Span b)
{
    int order = memcmp(a.start, b.start, MIN(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

gboolean lines_match(const OutputRules *rules, Span actual, Span expected)
{
    if (byte_order(actual, expected) == 0)
        return TRUE;
    while (rules->tolerance > 0 || rules->absolute_tolerance > 0) {
        Token got = take_token(&actual);
        Token wanted = take_token(&expected);
        if (got.type != wanted.type || got.type == TOKEN_END)
            return got.type == wanted.type;
        if (got.type == TOKEN_NUMBER ? !lines_is_close(rules, got.value, wanted.value)
                                     : got.value != wanted.value)
            break;
    }
    return FALSE;
}

int lines_order(const OutputRules *rules, Span a, Span b)
{
    int among_ties = 0;
    for (Span left = a, right = b;;) {
        Token first = take_token(&left);
        Token second = take_token(&right);
        int order = (first.value > second.value) - (first.value < second.value);
        if (first.type != second.type)
            return first.type < second.type ? -1 : 1;
        if (first.type == TOKEN_END)
            return among_ties ? among_ties : byte_order(a, b);
        if (order &&
            !(first.type == TOKEN_NUMBER && could_be_one(rules, first.value, second.value)))
            return order;
        among_ties = among_ties ? among_ties : order;
    }
}
