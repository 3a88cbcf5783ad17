#include "grader/checks/figure.h"

#include "grader/base/text.h"

#include <math.h>

static const struct {
    const char *pattern;
    double seconds;
} time_units[] = {
    {"ps|picoseconds?", 1e-12},
    {"ns|nsecs?|nanoseconds?", 1e-9},
    {"(u|µ|μ)(s|secs?)|microseconds?", 1e-6},
    {"ms|msecs?|milliseconds?", 1e-3},
    {"s|secs?|seconds?", 1},
    {"mins?|minutes?", 60},
};

/* The groups of a match of `pattern`, of which there are at least four; or NULL. */
static GStrv match(const char *pattern, const char *text)
{
    static GHashTable *compiled;
    compiled = compiled ? compiled : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, g_strdup(pattern),
                            g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) info = NULL;
    if (!g_regex_match(g_hash_table_lookup(compiled, pattern), text, 0, &info))
        return NULL;
    GStrv groups = g_new0(char *, 5);
    for (int i = 0; i < 4; i++) {
        char *group = g_match_info_fetch(info, i);
        groups[i] = group ? group : g_strdup("");
    }
    return groups;
}

static size_t read_unit(const char *text, Figure *figure)
{
    for (size_t i = 0; i < G_N_ELEMENTS(time_units); i++) {
        g_autofree char *pattern = g_strdup_printf("^\\s*(?:%s)\\b", time_units[i].pattern);
        g_auto(GStrv) time = match(pattern, text);
        if (time) {
            figure->value *= time_units[i].seconds;
            g_strlcpy(figure->unit, "s", sizeof figure->unit);
            return strlen(time[0]);
        }
    }
    g_auto(GStrv) unit =
        match("^(?|\\s*([kKMGT]?)(i(?=B|/))?([A-Za-z]{0,10}/s(?:ec)?|B|(?i:flops?)|Hz)"
              "|([kKMGT]))\\b",
              text);
    if (!unit)
        return 0;
    static const char prefixes[] = "KMGT";
    if (*unit[1])
        figure->value *= pow(*unit[2] ? 1024 : 1000,
                             (double)(strchr(prefixes, g_ascii_toupper(*unit[1])) - prefixes + 1));
    g_strlcpy(figure->unit, unit[3], sizeof figure->unit);
    return strlen(unit[0]);
}

size_t figure_parse(const char *text, Figure *figure)
{
    /* Thousands come in whole groups of three, so 1,5 and 0,125 and 1.234,5 are no numbers. */
    g_auto(GStrv) number =
        match("^\\s*[-+]?(?>[1-9]\\d{0,2}([,'_])\\d{3}(?:\\1\\d{3})*(?:\\.\\d+)?"
              "|(?:\\d+(?:\\.\\d+|\\.(?=[eE]))?|\\.\\d+)(?:[eE][-+]?\\d+)?)(?![,.'_]?\\d)",
              text);
    *figure = (Figure){0};
    if (!number)
        return 0;
    g_autoptr(GString) digits = g_string_new(number[0]);
    if (*number[1])
        g_string_replace(digits, number[1], "", 0);
    figure->value = g_ascii_strtod(digits->str, NULL);
    size_t length = strlen(number[0]);
    length += read_unit(text + length, figure);
    return isfinite(figure->value) ? length : 0;
}

static void clear_row(void *row)
{
    g_free(((FigureRow *)row)->name);
    g_free(((FigureRow *)row)->text);
}

GArray *figure_new_rows(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(FigureRow));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

static void add_row(GArray *rows, const char *name, const char *number, const char *unit)
{
    FigureRow row = {g_strstrip(g_strdup(name)), g_strconcat(number, " ", unit, NULL)};
    g_array_append_val(rows, row);
}

/* A pattern such as (\d+) takes only a part of 278,530, unless it is meant for columns. */
static void widen_to_number(const GRegex *pattern, const char *line, int *start, int *end)
{
    int from = *start;
    int to = *end;
    while (from > 0 && strchr(G_CSET_DIGITS ",.", line[from - 1]))
        from--;
    while (line[to] && strchr(G_CSET_DIGITS ",.", line[to]))
        to++;
    g_autofree char *whole = g_strndup(line + from, (gsize)(to - from));
    g_auto(GStrv) grouped = match("^[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?(?=[.,]?$)", whole);
    if (grouped && !strchr(g_regex_get_pattern(pattern), ',')) {
        *start = from;
        *end = MAX(*end, from + (int)strlen(grouped[0]));
    }
}

/* The unit is what follows the number, whether or not the pattern asks for it. */
static void read_match(const GRegex *pattern, const char *line, GArray *rows)
{
    g_autoptr(GMatchInfo) info = NULL;
    int start = 0;
    int end = 0;
    if (!g_regex_match(pattern, line, 0, &info))
        return;
    if (!g_match_info_fetch_pos(info, 1, &start, &end) || start < 0)
        start = end = (int)strlen(line);
    widen_to_number(pattern, line, &start, &end);
    g_autofree char *number = g_strndup(line + start, (gsize)(end - start));
    add_row(rows, "", number, line + end);
}

/* Its JSON has a member on each line, and the program's own lines may lie between them. */
static void read_google_benchmark(const char *line, GString *name, GString *time, GArray *rows)
{
    g_auto(GStrv) row =
        match("^(\\S.*?) ++([\\d.e+-]++ [num]?s) ++[\\d.e+-]++ [num]?s ++\\d++(?: |$)", line);
    g_auto(GStrv) member = match("^ *\"(name|real_time|time_unit)\": \"?(.*?)\"?,?$", line);
    if (row)
        add_row(rows, row[1], row[2], "");
    else if (member && strcmp(member[1], "time_unit") != 0)
        g_string_assign(strcmp(member[1], "name") == 0 ? name : time, member[2]);
    else if (member && !text_matches(name->str, "_(BigO|RMS)$"))
        add_row(rows, name->str, time->str, member[2]);
}

/* Repetitions come with statistics, of which the median stands for them all. */
static void keep_medians(GArray *rows, guint first)
{
    g_autoptr(GHashTable) repeated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = rows->len; i-- > first;) {
        char *name = g_array_index(rows, FigureRow, i).name;
        g_auto(GStrv) statistic = match("^(.*)_(mean|median|stddev|cv|min|max)$", name);
        g_autofree char *mean = statistic ? g_strconcat(statistic[1], "_mean", NULL) : NULL;
        gboolean is_statistic = FALSE;
        for (guint at = i + 1; statistic && !is_statistic && at-- > first && i - at < 8;)
            is_statistic = strcmp(g_array_index(rows, FigureRow, at).name, mean) == 0;
        if (is_statistic && strcmp(statistic[2], "median") == 0) {
            name[strlen(statistic[1])] = '\0';
            g_hash_table_add(repeated, g_strdup(name));
        } else if (g_hash_table_contains(repeated, name) ||
                   (is_statistic && (strcmp(statistic[2], "mean") != 0 ||
                                     g_hash_table_contains(repeated, statistic[1])))) {
            g_array_remove_index(rows, i);
        }
    }
}

static void read_criterion(const char *line, const char *previous, const char *source, GArray *rows)
{
    g_auto(GStrv) row = match("^(.*?)time: ++\\[[\\d.]++ \\S+s ([\\d.]++ \\S+s) ", line);
    g_auto(GStrv) bencher = match("^test (.*?) \\.\\.\\. bench: *([\\d,.]+ ns)/iter", line);
    g_auto(GStrv) message = match("^\\{\"reason\":\"benchmark-complete\",\"id\":\"(.*?)\",\".*"
                                  "\"typical\":\\{\"estimate\":([^,]+),[^}]*\"unit\":\"(\\w+)\"",
                                  line);
    /* In estimates.json. The console shows the slope too, and the mean where there is none. */
    g_auto(GStrv) estimates =
        match("^(?=\\{\"mean\":)(?:.*\"slope\"|\\{\"mean\"):\\{\"confidence_interval\":\\{[^}]*\\},"
              "\"point_estimate\":([^,]+)",
              line);
    if (row) /* a long name has a line of its own */
        add_row(rows, *g_strstrip(row[1]) ? row[1] : previous, row[2], "");
    else if (bencher)
        add_row(rows, bencher[1], bencher[2], "");
    else if (message)
        add_row(rows, message[1], message[2], message[3]);
    else if (estimates)
        add_row(rows, source, estimates[1], "ns");
}

void figure_find_rows(FigureFormat format, const GRegex *pattern, GBytes *output,
                      const char *source, GArray *rows)
{
    enum { LONGEST_LINE = 1 << 16, MOST_ROWS = 10000 };
    guint first = rows->len;
    g_autoptr(GString) name = g_string_new("");
    g_autoptr(GString) time = g_string_new("");
    LineReader lines = text_lines(output);
    for (Span span; rows->len < MOST_ROWS && text_next_line(&lines, &span);) {
        g_autofree char *line =
            g_utf8_make_valid(span.start, (gssize)MIN(span.length, LONGEST_LINE));
        if (format == FORMAT_PATTERN) {
            read_match(pattern, line, rows);
        } else if (format == FORMAT_GOOGLE_BENCHMARK) {
            read_google_benchmark(line, name, time, rows);
        } else {
            read_criterion(line, name->str, source, rows);
            g_string_assign(name, line);
        }
    }
    if (format == FORMAT_GOOGLE_BENCHMARK)
        keep_medians(rows, first);
}
