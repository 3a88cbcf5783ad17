/* Text for people. The caller frees every result. */
#pragma once

#include <glib.h>

/* Valid UTF-8 with no control characters but newline and tab, cut to about `most` bytes. */
char *text_printable(const char *bytes, size_t length, size_t most);

/* A typed file as UTF-8. A byte-order mark says whether it is UTF-16, as PowerShell writes. */
char *text_decode(GBytes *file);

/* Up to `most_lines` of a log, from the first line that matches `pattern`, or else its end. */
char *text_excerpt(GBytes *log, const char *pattern, unsigned most_lines);

/* The candidate that `typed` most likely means, or NULL. The result is one of `candidates`. */
const char *text_nearest(const char *typed, const char *const *candidates);

/* Frees `text`, and returns its interned copy, which is never freed. NULL gives "". */
const char *text_intern(char *text);

/* As a rubric spells it: 512M, 1.5G. */
char *text_size(guint64 bytes);

/* The first group of the first match of `pattern`, in which ^ and $ match at lines; or NULL. */
char *text_capture(GBytes *text, const char *pattern);
gboolean text_has_match(GBytes *text, const char *pattern);

/* For one word or path, in any encoding. */
gboolean text_matches(const char *text, const char *pattern);

/* As one word of a shell command, in quotes only if it needs them. */
char *text_shell_word(const char *word);

/* Bytes that belong to someone else, and need not end with NUL. */
typedef struct {
    const char *start;
    size_t length;
} Span;

typedef struct {
    const char *at;
    const char *end;
    size_t number; /* of the line read last, from 1 */
} LineReader;

LineReader text_lines(GBytes *text);

/* Gives the next line, without the white space that ends it. */
gboolean text_next_line(LineReader *reader, Span *line);

gboolean text_starts_with(GBytes *content, const char *start);

/* Unix seconds from ISO 8601, also as 2024-03-01 or 2024-03-01 23:59, which are local times. */
gboolean text_parse_time(const char *text, gint64 *seconds);
