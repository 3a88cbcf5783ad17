/* callgrind's and cachegrind's files. Costs are those of the first event, as a rule instructions.
 */
#include "grader/profile/formats.h"
#include "grader/profile/graph.h"
#include "grader/profile/scan.h"

/* callgrind calls a function that is already on the stack NAME'2. */
typedef struct {
    GraphFunction *entry;
    gboolean recursive;
} Level;

typedef struct {
    Graph graph;
    GHashTable *levels;    /* by the number that stands for a name */
    GHashTable *libraries; /* likewise, to the index plus 2 */
    int positions;         /* columns before the costs */
    int library;
    Level function;
    Level callee;
    gboolean after_calls; /* the next cost line is that of a call */
    double counted;
    double stated;         /* by the last totals, which are those of the last part */
    double counted_before; /* that part */
    gboolean needs_ending;
} Reader;

static void reader_clear(Reader *reader)
{
    graph_clear(&reader->graph);
    g_hash_table_unref(reader->levels);
    g_hash_table_unref(reader->libraries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* A name is given once, as "(7) name", and is "(7)" from then on. Returns NULL for a bare name. */
static gpointer scan_id(Span *value)
{
    Span rest = *value;
    double id = 0;
    if (!scan_word(&rest, "(") || !scan_digits(&rest, &id) || !scan_word(&rest, ")") || id > 1e9)
        return NULL;
    scan_blanks(&rest);
    *value = rest;
    return GUINT_TO_POINTER((guint)id + 1);
}

static gboolean read_function(Reader *reader, Span value, Level *level)
{
    gpointer id = scan_id(&value);
    if (id && value.length == 0) {
        const Level *known = g_hash_table_lookup(reader->levels, id);
        *level = known ? *known : (Level){0};
        return known != NULL;
    }
    Span name = value;
    Span suffix = scan_cut_at(&name, "'");
    double depth = 0;
    level->recursive =
        scan_word(&suffix, "'") && scan_digits(&suffix, &depth) && suffix.length == 0;
    level->entry = graph_function(&reader->graph, level->recursive ? name : value);
    if (id)
        g_hash_table_insert(reader->levels, id, g_memdup2(level, sizeof *level));
    return TRUE;
}

static int read_library(Reader *reader, Span value)
{
    gpointer id = scan_id(&value);
    if (id && value.length == 0)
        return MAX(GPOINTER_TO_INT(g_hash_table_lookup(reader->libraries, id)) - 2,
                   PROFILE_NO_LIBRARY);
    int library =
        profile_library(reader->graph.profile, profile_intern_span(reader->graph.profile, value));
    g_hash_table_insert(reader->libraries, id, GINT_TO_POINTER(library + 2));
    return library;
}

static gboolean read_cost(Reader *reader, Span line)
{
    const char *end = line.start + line.length;
    for (int column = 0; column < reader->positions && line.length > 0; column++) {
        scan_blanks(&line);
        const char *space = memchr(line.start, ' ', line.length);
        line = space ? (Span){space, (size_t)(end - space)} : (Span){end, 0};
    }
    double cost = 0;
    scan_digits(&line, &cost); /* zeros at the end of a line are left out */
    GraphFunction *entry = reader->function.entry;
    if (!entry || (reader->after_calls && !reader->callee.entry))
        return FALSE;
    entry->function.total += reader->function.recursive ? 0 : cost;
    if (!reader->after_calls) {
        entry->function.self += cost;
        entry->library = reader->library;
        reader->counted += cost;
    } else if (!reader->callee.recursive) {
        graph_add_call(entry, reader->callee.entry, cost);
    }
    reader->after_calls = FALSE;
    return TRUE;
}

static void read_header(Reader *reader, Span line)
{
    Profile *profile = reader->graph.profile;
    double total = 0;
    if (scan_word(&line, "events:")) {
        scan_blanks(&line);
        profile->events = profile_intern_span(profile, line);
    } else if (scan_word(&line, "positions:")) {
        reader->positions =
            scan_contains(line, "instr") + scan_contains(line, "bb") + scan_contains(line, "line");
    } else if (scan_word(&line, "part:")) {
        reader->counted_before = reader->counted;
    } else if (scan_word(&line, "cmd:")) {
        reader->needs_ending = TRUE;
    } else if ((scan_word(&line, "totals:") || scan_word(&line, "summary:")) &&
               scan_digits(&line, &total)) {
        reader->stated = total;
        reader->needs_ending &= reader->counted == 0 && total > 0;
    }
}

static gboolean read_line(Reader *reader, Span line)
{
    double calls = 0;
    if (line.length > 0 && (g_ascii_isdigit(*line.start) || strchr("+-*", *line.start)))
        return read_cost(reader, line);
    if (scan_word(&line, "fn="))
        return read_function(reader, line, &reader->function);
    if (scan_word(&line, "cfn=") || scan_word(&line, "jfn="))
        return read_function(reader, line, &reader->callee);
    if (scan_word(&line, "calls=") && scan_digits(&line, &calls) && reader->callee.entry) {
        reader->callee.entry->function.calls += calls;
        reader->after_calls = TRUE;
    } else if (scan_word(&line, "ob=")) {
        reader->library = read_library(reader, line);
    } else if (scan_word(&line, "cob=")) {
        read_library(reader, line);
    } else {
        read_header(reader, line);
    }
    return TRUE;
}

static gboolean read_callgrind(Profile *profile, GBytes *content, GError **error)
{
    g_auto(Reader) reader = {
        .graph = graph_new(profile),
        .levels = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .libraries = g_hash_table_new(NULL, NULL),
        .positions = 1,
        .library = PROFILE_NO_LIBRARY,
    };
    LineReader lines = text_lines(content);
    for (Span line; text_next_line(&lines, &line);) {
        if (!read_line(&reader, line))
            return profile_damaged(error, "a cost or a call belongs to no function");
    }
    if (reader.needs_ending)
        return profile_damaged(error, "its closing totals are missing");
    profile->is_sketchy = reader.stated == 0;
    if (reader.stated > 0 &&
        ABS(reader.counted - reader.counted_before - reader.stated) > reader.stated / 100)
        profile->doubt = "its costs do not add up to its totals";
    if (profile->libraries->len == 0)
        profile->kind = "cachegrind";
    graph_finish(&reader.graph);
    return TRUE;
}

const ProfileFormat callgrind_format = {"callgrind", "^events: |\\A# callgrind format",
                                        read_callgrind};
