/* Markdown as the lines of text that a reader sees. */
#pragma once

#include <glib.h>

typedef struct {
    char *text;
    int level;        /* of a heading; 0 for other text */
    gboolean is_code; /* in a code block, as pasted output is */
} TextLine;

/* The caller owns the array of TextLine. Markup and HTML comments are left out. */
GArray *markdown_lines(const char *markdown);
