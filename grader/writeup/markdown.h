/* Markdown as the lines of text that a reader sees. */
#pragma once

#include <glib.h>

typedef struct {
    char *text;
    int level; /* of a heading; 0 for other text */
} TextLine;

/* The caller owns the array of TextLine. Markup and HTML comments are left out. */
GArray *markdown_lines(const char *markdown);
