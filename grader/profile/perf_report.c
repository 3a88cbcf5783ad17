/* `perf report --stdio`. Costs are percentages of the first event. Its call chains are left out,
 * since perf prunes them, and draws them from either end. */
#include "grader/profile/formats.h"
#include "grader/profile/graph.h"
#include "grader/profile/scan.h"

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
static void read_row(Graph *graph, Span line, gboolean has_children)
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
    entry->function.self += self;
    entry->function.total += total;
    if (object.length > 0)
        entry->library =
            profile_library(graph->profile, profile_intern_span(graph->profile, object));
}

static gboolean read_report(Profile *profile, GBytes *content, GError **error)
{
    g_auto(Graph) graph = graph_new(profile);
    gboolean has_children = FALSE;
    LineReader lines = text_lines(content);
    for (Span line; text_next_line(&lines, &line);) {
        gboolean starts_event = scan_word(&line, "# Samples:");
        if (starts_event && graph.functions->len > 0)
            break;
        if (starts_event)
            profile->sample_count = read_sample_count(line);
        else if (scan_word(&line, "# Children"))
            has_children = TRUE;
        else
            read_row(&graph, line, has_children);
    }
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
