/* gprof's text: the flat profile, and the call graph if it is there. Costs are percentages. */
#include "grader/profile/formats.h"
#include "grader/profile/graph.h"
#include "grader/profile/scan.h"

#include <math.h>

enum { MOST_COLUMNS = 6 };

typedef struct {
    Graph graph;
    double seconds;
    double sample_seconds;
    double unit; /* of the times per call, in seconds; 0 if it is not known */
    guint rows;
    double whole; /* the flat profile's percentages add up to a little more or less than 100 */
    GraphFunction *primary; /* of the call graph's current entry, once its own line has passed */
} Reader;

static void reader_clear(Reader *reader)
{
    graph_clear(&reader->graph);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* Counts of calls may read 3/7 or 1+20, of which the first number is kept. */
static size_t scan_columns(Span *line, double *columns)
{
    size_t count = 0;
    double second = 0;
    while (count < MOST_COLUMNS && scan_digits(line, &columns[count])) {
        count++;
        if (line->length > 0 && strchr("/+", *line->start) &&
            (scan_word(line, "/") || scan_word(line, "+")))
            scan_digits(line, &second);
    }
    scan_blanks(line);
    return count;
}

static void read_unit(Reader *reader, Span line)
{
    static const char *const units[] = {" s/call", " ms/call", " us/call", " ns/call"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (scan_contains(line, units[i]))
            reader->unit = pow(1e-3, (double)i);
    }
}

/* Each figure is rounded to two places. Rows may have been left out, which is no contradiction. */
static void check_row(Reader *reader, const double *columns, size_t count)
{
    static const double rounding = 0.006;
    static const double most_percent = 110;
    double self = columns[2];
    double unit_seconds = count == MOST_COLUMNS ? columns[3] * reader->unit : 0;
    Profile *profile = reader->graph.profile;
    if (unit_seconds > 0 &&
        fabs(columns[4] * unit_seconds - self) > rounding * (1 + unit_seconds) + self / 50)
        profile->misfit = "its seconds, calls and times per call contradict each other";
    if (columns[1] + 3 * rounding < reader->seconds + self ||
        reader->whole + columns[0] > most_percent)
        profile->doubt = "its times do not add up";
    reader->rows++;
}

/* Percent, cumulative and self seconds, then three columns on calls, which may be blank. */
static void read_flat_line(Reader *reader, Span line)
{
    double columns[MOST_COLUMNS];
    if (scan_word(&line, "Each sample counts as"))
        scan_digits(&line, &reader->sample_seconds);
    read_unit(reader, line);
    size_t count = scan_columns(&line, columns);
    if ((count != 3 && count != MOST_COLUMNS) || line.length == 0)
        return;
    check_row(reader, columns, count);
    Function *function = &graph_function(&reader->graph, line)->function;
    function->self += columns[0];
    reader->whole += columns[0];
    function->calls += count == MOST_COLUMNS ? columns[3] : 0;
    reader->seconds = fmax(reader->seconds, columns[1]);
}

static void read_graph_line(Reader *reader, Span line)
{
    double columns[MOST_COLUMNS];
    gboolean is_primary = line.length > 0 && *line.start == '[' && scan_word(&line, "[") &&
                          scan_digits(&line, columns) && scan_word(&line, "]");
    size_t count = scan_columns(&line, columns);
    if (scan_word(&line, "-----") || (is_primary && scan_contains(line, "as a whole>"))) {
        reader->primary = NULL;
        return;
    }
    if (count < 3 || scan_cut_at(&line, " [").length == 0)
        return;
    scan_cut_at(&line, " <cycle ");
    GraphFunction *entry = graph_function(&reader->graph, line);
    if (is_primary) {
        entry->function.total = reader->whole * columns[0] / 100;
        reader->primary = entry;
    } else if (reader->primary && reader->seconds > 0) {
        graph_add_call(reader->primary, entry,
                       reader->whole * (columns[0] + columns[1]) / reader->seconds);
    }
}

static gboolean read_gprof(Profile *profile, GBytes *content, GError **error)
{
    g_auto(Reader) reader = {.graph = graph_new(profile)};
    void (*read_line)(Reader *, Span) = NULL;
    LineReader lines = text_lines(content);
    for (Span line; text_next_line(&lines, &line);) {
        /* A file may hold several runs, and the first stands for it. */
        if (scan_contains(line, "Flat profile:") && read_line)
            break;
        if (scan_contains(line, "Flat profile:"))
            read_line = read_flat_line;
        else if (read_line && scan_word(&line, "index % time"))
            read_line = read_graph_line;
        else if (read_line)
            read_line(&reader, line);
    }
    if (!(reader.sample_seconds > 0))
        return profile_damaged(error, "its flat profile has no heading");
    profile->sample_count = (gint64)fmin(round(reader.seconds / reader.sample_seconds), 1e15);
    profile->is_sketchy =
        reader.rows < 2 && !text_has_match(content, "(granularity:|the percentage of the total)");
    graph_finish(&reader.graph);
    return TRUE;
}

const ProfileFormat gprof_format = {"gprof", "^Flat profile:", read_gprof};
