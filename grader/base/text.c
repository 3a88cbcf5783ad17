#include "grader/base/text.h"

enum { EXCERPT_BYTES = 4000, LONGEST_NAME = 128 };

char *text_printable(const char *bytes, size_t length, size_t most)
{
    g_autofree char *valid = g_utf8_make_valid(length ? bytes : "", (gssize)MIN(length, most));
    GString *printable = g_string_sized_new(MIN(length, most));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n' || character == '\t' || !g_unichar_iscntrl(character))
            g_string_append_unichar(printable, character);
        else if (character != '\r')
            g_string_append(printable, "\uFFFD");
    }
    if (length > most)
        g_string_append(printable, "…");
    return g_string_free(printable, FALSE);
}

const char *text_intern(char *text)
{
    g_autofree char *owned = text;
    return g_intern_string(owned ? owned : "");
}

char *text_decode(GBytes *file)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(file, &size);
    gboolean wide = text_starts_with(file, "\xff\xfe") || text_starts_with(file, "\xfe\xff");
    char *text = wide ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL) : NULL;
    size_t mark = text_starts_with(file, "\xef\xbb\xbf") ? 3 : 0;
    return text ? text : g_utf8_make_valid(size ? bytes + mark : "", (gssize)(size - mark));
}

static const char *start_of_last_lines(const char *start, const char *end, unsigned lines)
{
    const char *at = end;
    while (at > start && end - at < EXCERPT_BYTES && (at[-1] != '\n' || --lines > 0))
        at--;
    return at;
}

static GMatchInfo *first_match(const char *start, const char *end, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gboolean found =
        g_regex_match_full(regex, start, MIN(end - start, G_MAXINT), 0, 0, &match, NULL);
    return found ? g_steal_pointer(&match) : NULL;
}

static const char *start_of_match(const char *start, const char *end, const char *pattern)
{
    g_autoptr(GMatchInfo) match = first_match(start, end, pattern);
    int offset = 0;
    if (!match)
        return NULL;
    g_match_info_fetch_pos(match, 0, &offset, NULL);
    return start_of_last_lines(start, start + offset, 1);
}

char *text_excerpt(GBytes *log, const char *pattern, unsigned most_lines)
{
    gsize size = 0;
    const char *start = g_bytes_get_data(log, &size);
    while (size > 0 && g_ascii_isspace(start[size - 1]))
        size--;
    if (size == 0)
        return g_strdup("");
    const char *end = start + size;
    const char *first = pattern ? start_of_match(start, end, pattern) : NULL;
    if (!first)
        first = start_of_last_lines(start, end, most_lines);
    const char *last = first;
    while (last < end && (*last != '\n' || --most_lines > 0))
        last++;
    return text_printable(first, (size_t)(last - first), EXCERPT_BYTES);
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_NAME + 1];
    size_t width = strnlen(b, LONGEST_NAME);
    for (size_t j = 0; j <= LONGEST_NAME; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_NAME; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < width; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[width];
}

const char *text_nearest(const char *typed, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t least = strlen(typed) / 3 + 2;
    for (; *candidates; candidates++) {
        size_t distance = edit_distance(typed, *candidates);
        if (distance < least) {
            least = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

char *text_size(guint64 bytes)
{
    static const char *const units[] = {" bytes", "K", "M", "G", "T"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        amount /= 1024;
    return g_strdup_printf("%.4g%s", amount, units[unit]);
}

char *text_capture(GBytes *text, const char *pattern)
{
    LineReader all = text_lines(text);
    g_autoptr(GMatchInfo) match = first_match(all.at, all.end, pattern);
    return match ? g_match_info_fetch(match, 1) : NULL;
}

gboolean text_has_match(GBytes *text, const char *pattern)
{
    LineReader all = text_lines(text);
    g_autoptr(GMatchInfo) match = first_match(all.at, all.end, pattern);
    return match != NULL;
}

char *text_shell_word(const char *word)
{
    return text_matches(word, "\\A[\\w@%+=:,./-]+\\z") ? g_strdup(word) : g_shell_quote(word);
}

LineReader text_lines(GBytes *text)
{
    gsize size = g_bytes_get_size(text);
    const char *start = size ? g_bytes_get_data(text, NULL) : "";
    return (LineReader){start, start + size, 0};
}

gboolean text_next_line(LineReader *reader, Span *line)
{
    if (reader->at == reader->end)
        return FALSE;
    const char *newline = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
    *line = (Span){reader->at, (size_t)((newline ? newline : reader->end) - reader->at)};
    while (line->length > 0 && g_ascii_isspace(line->start[line->length - 1]))
        line->length--;
    reader->at = newline ? newline + 1 : reader->end;
    reader->number++;
    return TRUE;
}

gboolean text_starts_with(GBytes *content, const char *start)
{
    return g_bytes_get_size(content) >= strlen(start) &&
           memcmp(g_bytes_get_data(content, NULL), start, strlen(start)) == 0;
}

gboolean text_parse_time(const char *text, gint64 *seconds)
{
    g_autoptr(GRegex) parts =
        g_regex_new("^ *(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d)(:\\d\\d(?:\\.\\d+)?)? "
                    "?(Z|[-+][\\d:]+)?)? *$",
                    G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) found = g_regex_split(parts, text, 0);
    const char *fields[] = {NULL, "00:00", ":00", ""};
    for (guint i = 1; i < g_strv_length(found) && i <= G_N_ELEMENTS(fields); i++)
        fields[i - 1] = *found[i] ? found[i] : fields[i - 1];
    g_autofree char *whole =
        g_strconcat(fields[0] ? fields[0] : "", "T", fields[1], fields[2], fields[3], NULL);
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, local);
    *seconds = time ? g_date_time_to_unix(time) : 0;
    return time != NULL;
}

gboolean text_matches(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}
