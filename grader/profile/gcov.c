/* gcov's annotated source. A function's cost is how often its lines ran. */
#include "grader/profile/formats.h"
#include "grader/profile/graph.h"
#include "grader/profile/scan.h"
#include "grader/profile/symbols.h"

enum { FEWEST_LINES = 5 };

typedef struct {
    Graph graph;
    GRegex *definition;
    GraphFunction *current;
    gboolean states_functions; /* gcov -b does */
    double last_line;
    double last_quoted;
} Reader;

static void reader_clear(Reader *reader)
{
    graph_clear(&reader->graph);
    g_regex_unref(reader->definition);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static void enter(Reader *reader, const char *name, double calls)
{
    reader->current = graph_function(&reader->graph, (Span){name, strlen(name)});
    reader->current->function.calls += calls;
}

static void read_function_line(Reader *reader, Span line)
{
    Span counts = scan_cut_at(&line, " called ");
    double calls = 0;
    if (!scan_word(&counts, "called") || !scan_digits(&counts, &calls))
        return;
    scan_blanks(&line);
    g_autofree char *symbol = g_strndup(line.start, line.length);
    g_autofree char *name = symbols_demangle(symbol);
    reader->states_functions = TRUE;
    enter(reader, name, calls);
}

/* Otherwise a function starts at a counted line that is not indented, whose count is its calls. */
static void notice_definition(Reader *reader, Span source, double count)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (reader->states_functions ||
        !g_regex_match_full(reader->definition, source.start, (gssize)MIN(source.length, 400), 0, 0,
                            &match, NULL))
        return;
    g_autofree char *name = g_match_info_fetch(match, 1);
    enter(reader, name, count);
}

/* gcov lists every line of a file, whether it ran or not. */
static void note_quoted_line(Reader *reader, Span line)
{
    Profile *profile = reader->graph.profile;
    const char *colon = memchr(line.start, ':', line.length);
    Span rest = {colon, colon ? line.length - (size_t)(colon - line.start) : 0};
    double number = 0;
    if (!colon || !scan_word(&rest, ":") || !scan_digits(&rest, &number) || !scan_word(&rest, ":"))
        return;
    profile->is_sketchy |= number > reader->last_quoted + 1;
    if (number > reader->last_quoted)
        g_ptr_array_add(profile->source_lines, (gpointer)profile_intern_span(profile, rest));
    reader->last_quoted = number == 0 ? 0 : MAX(number, reader->last_quoted);
}

static void read_source_line(Reader *reader, Span line)
{
    double count = 0;
    double number = 0;
    note_quoted_line(reader, line);
    if (scan_word(&line, "-:") && scan_word(&line, "0:Source:")) {
        reader->current = NULL;
        reader->last_line = 0;
    }
    if (!scan_word(&line, "#####") && !scan_digits(&line, &count))
        return;
    scan_word(&line, "*");
    /* Each instance of a template repeats lines that were already counted in sum. */
    if (!scan_word(&line, ":") || !scan_digits(&line, &number) || !scan_word(&line, ":") ||
        number <= reader->last_line)
        return;
    reader->last_line = number;
    notice_definition(reader, line, count);
    if (!reader->current)
        enter(reader, "???", 0);
    reader->current->function.self += count;
}

static gboolean read_gcov(Profile *profile, GBytes *content, GError **error G_GNUC_UNUSED)
{
    g_auto(Reader) reader = {
        .graph = graph_new(profile),
        .definition = g_regex_new(
            "^(?:[A-Za-z_][^(=]*?[ *&])?(?!(?:if|for|while|switch|return)\\b)([A-Za-z_][\\w:~]*) "
            "?\\((?!.*\\);$)",
            G_REGEX_RAW, 0, NULL),
    };
    LineReader lines = text_lines(content);
    for (Span line; text_next_line(&lines, &line);) {
        if (scan_word(&line, "function "))
            read_function_line(&reader, line);
        else
            read_source_line(&reader, line);
    }
    profile->is_sketchy |= profile->source_lines->len < FEWEST_LINES;
    graph_finish(&reader.graph);
    return TRUE;
}

const ProfileFormat gcov_format = {"gcov", "^ *-: +0:Source:", read_gcov};
