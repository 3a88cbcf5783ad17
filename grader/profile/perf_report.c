/* `perf report --stdio`. Costs are percentages of the first event. Its call chains are left out,
 * since perf prunes them, and draws them from either end. */
#include "grader/profile/formats.h"
#include "grader/profile/graph.h"
#include "grader/profile/perf_event.h"
#include "grader/profile/scan.h"

enum { MOST_KINDS_OF_CORE = 8 };

/* The first event has a table for each kind of core, whose percentages are of its own count. */
typedef struct {
    const char *events[MOST_KINDS_OF_CORE];
    double weights[MOST_KINDS_OF_CORE];
    guint count;
    gboolean is_reading; /* the last of them */
} Tables;

/* perf rounds this down: "# Samples: 2K". */
static gint64 read_sample_count(Span line)
{
    double count = 0;
    scan_digits(&line, &count);
    count *= scan_word(&line, "K") ? 1e3 : 1;
    count *= scan_word(&line, "M") ? 1e6 : 1;
    return (gint64)MIN(count, 1e15);
}

static gboolean scan_percent(Span *line, double *percent)
{
    return scan_digits(line, percent) && scan_word(line, "%");
}

/* "OVERHEAD% ... OBJECT [.] SYMBOL", or with call chains "CHILDREN% SELF% ...". */
static void read_row(Graph *graph, Span line, gboolean has_children, double weight)
{
    double total = 0;
    if (!scan_percent(&line, &total))
        return;
    double self = total;
    if (has_children && !scan_percent(&line, &self))
        return;
    Span symbol = scan_cut_at(&line, scan_contains(line, " [k] ") ? " [k] " : " [.] ");
    if (symbol.length == 0 || scan_contains(symbol, "(inlined)"))
        return;
    symbol = (Span){symbol.start + strlen(" [.] "), symbol.length - strlen(" [.] ")};
    const char *next_column = memmem(symbol.start, symbol.length, "  ", 2);
    symbol.length = next_column ? (size_t)(next_column - symbol.start) : symbol.length;
    while (line.length > 0 && line.start[line.length - 1] == ' ')
        line.length--;
    Span object = scan_cut_at(&line, " ");
    scan_blanks(&object);

    GraphFunction *entry = graph_function(graph, symbol);
    entry->function.self += self * weight;
    entry->function.total += total * weight;
    if (object.length > 0)
        entry->library =
            profile_library(graph->profile, profile_intern_span(graph->profile, object));
}

/* "2K of event 'cycles'". Returns FALSE where a second report starts. */
static gboolean start_table(Tables *tables, Graph *graph, Span line)
{
    Profile *profile = graph->profile;
    gint64 samples = read_sample_count(line);
    const char *quote = memchr(line.start, '\'', line.length);
    const char *event = profile_intern_span(
        profile,
        quote ? (Span){quote + 1, line.length - (size_t)(quote + 1 - line.start)} : (Span){"", 0});
    if (graph->functions->len == 0) {
        tables->count = 0;
        profile->sample_count = 0;
    }
    for (guint i = 0; i < tables->count; i++) {
        if (tables->events[i] == event)
            return FALSE;
    }
    tables->is_reading = tables->count == 0 || (tables->count < MOST_KINDS_OF_CORE &&
                                                perf_event_is_same(event, tables->events[0]));
    if (tables->is_reading) {
        profile->sample_count += samples;
        tables->events[tables->count] = event;
        tables->weights[tables->count++] = (double)MAX(samples, 1);
    }
    return TRUE;
}

static void read_tables(Graph *graph, GBytes *content)
{
    Tables tables = {.events = {""}, .weights = {1}, .count = 1, .is_reading = TRUE};
    gboolean has_children = FALSE;
    double events = 0;
    LineReader lines = text_lines(content);
    for (Span line; text_next_line(&lines, &line);) {
        double *weight = &tables.weights[tables.count - 1];
        if (scan_word(&line, "# Samples:")) {
            if (!start_table(&tables, graph, line))
                break;
        } else if (!tables.is_reading) {
            continue;
        } else if (scan_word(&line, "# Event count (approx.):") && scan_digits(&line, &events)) {
            *weight = CLAMP(events, 1, 1e19);
        } else if (scan_word(&line, "# Children")) {
            has_children = TRUE;
        } else {
            read_row(graph, line, has_children, *weight / tables.weights[0]);
        }
    }
    double whole = 0;
    for (guint i = 0; i < tables.count; i++)
        whole += tables.weights[i] / tables.weights[0];
    for (guint i = 0; i < graph->functions->len; i++) {
        Function *function = &((GraphFunction *)graph->functions->pdata[i])->function;
        function->self /= whole;
        function->total /= whole;
    }
}

static gboolean read_report(Profile *profile, GBytes *content, GError **error)
{
    g_auto(Graph) graph = graph_new(profile);
    read_tables(&graph, content);
    if (profile->sample_count > 0 && graph.functions->len == 0)
        return profile_damaged(error, "it lists no symbols");
    static const double rounding = 0.005;
    double percent = 0;
    for (guint i = 0; i < graph.functions->len; i++)
        percent += ((GraphFunction *)graph.functions->pdata[i])->function.self - rounding;
    if (percent > 101)
        profile->doubt = "its shares add up to more than 100%";
    profile->is_sketchy = !text_has_match(content, "^(# Event count)");
    profile->whole = 100;
    graph_finish(&graph);
    return TRUE;
}

const ProfileFormat perf_report_format = {"perf-report", "^# Samples: ", read_report};
