#include "grader/workload/difference.h"

#include "grader/workload/lines.h"

enum { SHOWN_BYTES = 160, SHOWN_BEFORE = 60 };

void difference_free(Difference *difference)
{
    g_free(difference->summary);
    g_free(difference->quote);
    g_free(difference);
}

Difference *difference_new(char *summary, char *quote)
{
    Difference *difference = g_new(Difference, 1);
    *difference = (Difference){summary, quote};
    return difference;
}

static gboolean has_match(const GRegex *pattern, Span line)
{
    return g_regex_match_full(pattern, line.start, (gssize)MIN(line.length, G_MAXINT), 0, 0, NULL,
                              NULL);
}

static LineReader lines_of(GBytes *output)
{
    LineReader reader = text_lines(output);
    while (reader.end > reader.at && g_ascii_isspace(reader.end[-1]))
        reader.end--;
    return reader;
}

/* Past the last line, `line->start` is NULL. */
static gboolean next_kept(const OutputRules *rules, LineReader *reader, Span *line)
{
    while (text_next_line(reader, line)) {
        gboolean filtered = rules->keep || rules->ignore;
        if ((!rules->keep || has_match(rules->keep, *line)) &&
            (!rules->ignore || !has_match(rules->ignore, *line)) && (line->length > 0 || !filtered))
            return TRUE;
    }
    *line = (Span){0};
    return FALSE;
}

gboolean difference_keeps_any_line(const OutputRules *rules, GBytes *output)
{
    LineReader reader = lines_of(output);
    Span line;
    return next_kept(rules, &reader, &line);
}

static char *show(Span line, size_t from)
{
    if (!line.start || line.length == 0)
        return g_strdup(line.start ? "(an empty line)" : "(no more lines)");
    g_autofree char *text = text_printable(line.start + from, line.length - from, SHOWN_BYTES);
    return g_strconcat(from ? "…" : "", text, NULL);
}

static char *quote_both(Span actual, Span expected)
{
    size_t same = 0;
    while (actual.start && expected.start && same < MIN(actual.length, expected.length) &&
           actual.start[same] == expected.start[same])
        same++;
    size_t from = same > SHOWN_BYTES - SHOWN_BEFORE ? same - SHOWN_BEFORE : 0;
    g_autofree char *got = show(actual, from);
    g_autofree char *wanted = show(expected, from);
    return g_strdup_printf("expected: %s\n     got: %s", wanted, got);
}

static Difference *compare_in_order(const OutputRules *rules, GBytes *actual, GBytes *expected)
{
    LineReader got = lines_of(actual);
    LineReader wanted = lines_of(expected);
    for (;;) {
        Span got_line;
        Span wanted_line;
        gboolean more = next_kept(rules, &got, &got_line);
        gboolean more_wanted = next_kept(rules, &wanted, &wanted_line);
        if (!more && !more_wanted)
            return NULL;
        if (!more)
            return difference_new(g_strdup("ends too early"), quote_both(got_line, wanted_line));
        if (!more_wanted || !lines_match(rules, got_line, wanted_line)) {
            g_autofree char *quote = quote_both(got_line, wanted_line);
            return difference_new(g_strdup("is wrong"),
                                  g_strdup_printf("line %zu\n%s", got.number, quote));
        }
    }
}

static int by_content(gconstpointer a, gconstpointer b, gpointer rules)
{
    return lines_order(rules, *(const Span *)a, *(const Span *)b);
}

static GArray *kept_lines(const OutputRules *rules, GBytes *output, size_t most)
{
    GArray *lines = g_array_new(TRUE, FALSE, sizeof(Span)); /* ends with a NULL span */
    LineReader reader = lines_of(output);
    for (Span line; lines->len < most && next_kept(rules, &reader, &line);)
        g_array_append_val(lines, line);
    return lines;
}

static Difference *compare_sorted(const OutputRules *rules, const OutputRules *ties, GArray *got,
                                  GArray *wanted)
{
    g_array_sort_with_data(got, by_content, (gpointer)ties);
    g_array_sort_with_data(wanted, by_content, (gpointer)ties);
    for (guint i = 0; i < MAX(got->len, wanted->len); i++) {
        Span got_line = g_array_index(got, Span, i);
        Span wanted_line = g_array_index(wanted, Span, i);
        if (got_line.start && wanted_line.start && lines_match(rules, got_line, wanted_line))
            continue;
        g_autofree char *quote = quote_both(got_line, wanted_line);
        return difference_new(g_strdup("is wrong"),
                              g_strdup_printf("line %u, after sorting both\n%s", i + 1, quote));
    }
    return NULL;
}

/* Rounding can part numbers that tie in the expected output, and so reorder their lines. Letting
 * close numbers tie mends that, but is unsteady where they differ by about the tolerance. Either
 * order that lines the outputs up proves them the same. */
static Difference *compare_unordered(const OutputRules *rules, GBytes *actual, GBytes *expected)
{
    g_autoptr(GArray) wanted = kept_lines(rules, expected, G_MAXUINT);
    g_autoptr(GArray) got = kept_lines(rules, actual, (size_t)wanted->len + 1);
    g_autoptr(Difference) by_value = compare_sorted(rules, &(OutputRules){0}, got, wanted);
    return by_value ? compare_sorted(rules, rules, got, wanted) : NULL;
}

Difference *difference_in_lines(const OutputRules *rules, GBytes *actual, GBytes *expected)
{
    if (g_bytes_get_size(actual) > 0 && g_bytes_equal(actual, expected))
        return NULL;
    return rules->unordered ? compare_unordered(rules, actual, expected)
                            : compare_in_order(rules, actual, expected);
}

static gboolean find_line(const GRegex *pattern, const GPtrArray *outputs, Span *line)
{
    for (guint i = 0; i < outputs->len; i++) {
        for (LineReader reader = lines_of(outputs->pdata[i]); text_next_line(&reader, line);) {
            if (has_match(pattern, *line))
                return TRUE;
        }
    }
    return FALSE;
}

Difference *difference_in_patterns(const OutputRules *rules, const GPtrArray *outputs)
{
    Span line;
    for (GRegex **pattern = rules->forbid; pattern && *pattern; pattern++) {
        if (find_line(*pattern, outputs, &line))
            return difference_new(g_strdup("has a line that it must not have"), show(line, 0));
    }
    for (GRegex **pattern = rules->require; pattern && *pattern; pattern++) {
        if (!find_line(*pattern, outputs, &line))
            return difference_new(
                g_strdup("lacks a line that it must have"),
                g_strdup_printf("no line matches: %s", g_regex_get_pattern(*pattern)));
    }
    return NULL;
}
