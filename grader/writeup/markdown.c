#include "grader/writeup/markdown.h"

#include <cmark-gfm.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_node, cmark_node_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_iter, cmark_iter_free)

static void clear_line(void *line)
{
    g_free(((TextLine *)line)->text);
}

static void flush(GArray *lines, GString *pending, int level, gboolean is_code)
{
    for (char *at = pending->str, *end; *at; at = end + (*end != '\0')) {
        end = strchrnul(at, '\n');
        TextLine line = {g_strstrip(g_strndup(at, (gsize)(end - at))), end[0] ? 0 : level, is_code};
        if (*line.text)
            g_array_append_val(lines, line);
        else
            g_free(line.text);
    }
    g_string_truncate(pending, 0);
}

static void append_without_tags(GString *pending, const char *html)
{
    for (const char *at = html; *at;) {
        const char *closer = strncmp(at, "<!--", strlen("<!--")) == 0 ? "-->" : ">";
        if (*at != '<') {
            g_string_append_c(pending, *at++);
            continue;
        }
        const char *end = strstr(at, closer);
        at = end ? end + strlen(closer) : "";
        g_string_append_c(pending, ' ');
    }
}

/* In an answer, `Vec<Point>` reads as inline HTML. */
static void append_inline_html(GString *pending, const char *html)
{
    if (!g_regex_match_simple("^<(!--|/|(br|b|i|em|strong|sub|sup|a|img|code|span)\\b)", html, 0,
                              0))
        g_string_append(pending, html);
}

GArray *markdown_lines(const char *markdown)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(TextLine));
    g_array_set_clear_func(lines, clear_line);
    g_autoptr(GString) pending = g_string_new("");
    g_autoptr(cmark_node) document =
        cmark_parse_document(markdown, strlen(markdown), CMARK_OPT_DEFAULT);
    g_autoptr(cmark_iter) walk = cmark_iter_new(document);
    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(walk);
        cmark_node_type type = cmark_node_get_type(node);
        const char *literal = event == CMARK_EVENT_ENTER ? cmark_node_get_literal(node) : NULL;
        if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK)
            g_string_append_c(pending, '\n');
        else if (literal && type == CMARK_NODE_HTML_BLOCK)
            append_without_tags(pending, literal);
        else if (literal && type == CMARK_NODE_HTML_INLINE)
            append_inline_html(pending, literal);
        else if (literal)
            g_string_append(pending, literal);
        if ((type & CMARK_NODE_TYPE_MASK) == CMARK_NODE_TYPE_BLOCK)
            flush(lines, pending, cmark_node_get_heading_level(node),
                  type == CMARK_NODE_CODE_BLOCK);
    }
    return lines;
}
