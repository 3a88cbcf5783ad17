/* A deep copy from Instruments' call tree. The first column is a row's whole weight, and the last
 * its symbol, indented by depth. Other columns vary, so self weights are found by subtraction. */
#include "grader/profile/formats.h"
#include "grader/profile/scan.h"

typedef struct {
    size_t indent;
    guint node;
    double self;
} OpenRow;

/* In milliseconds, where the weight is a time. */
static gboolean scan_weight(Span line, double *weight)
{
    static const struct {
        const char *name;
        double factor;
    } units[] = {{"ms", 1},   {"min", 6e4}, {"s", 1e3}, {"µs", 1e-3}, {"μs", 1e-3}, {"ns", 1e-6},
                 {"h", 36e5}, {"K", 1e3},   {"k", 1e3}, {"M", 1e6},   {"G", 1e9}};
    if (!scan_digits(&line, weight))
        return FALSE;
    while (scan_word(&line, "\u00a0") || scan_word(&line, "\u202f") || scan_word(&line, "\u2007"))
        continue;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (scan_word(&line, units[i].name)) {
            *weight *= units[i].factor;
            break;
        }
    }
    return TRUE;
}

static void close_rows(Profile *profile, GArray *open, size_t indent)
{
    while (open->len > 0 && g_array_index(open, OpenRow, open->len - 1).indent >= indent) {
        const OpenRow *row = &g_array_index(open, OpenRow, open->len - 1);
        profile_add_sample(profile, row->node, 0, row->self);
        g_array_set_size(open, open->len - 1);
    }
}

static void read_row(Profile *profile, GArray *open, Span line)
{
    Span symbol = scan_cut_at(&line, "\t");
    OpenRow row = {.indent = symbol.length};
    if (symbol.length == 0 || !scan_weight(line, &row.self))
        return;
    while (scan_word(&symbol, "\u00a0"))
        continue;
    scan_blanks(&symbol);
    row.indent -= symbol.length;
    close_rows(profile, open, row.indent);
    OpenRow *parent = open->len ? &g_array_index(open, OpenRow, open->len - 1) : NULL;
    if (parent)
        parent->self -= row.self;
    gboolean named = !scan_word(&symbol, "0x") && !scan_word(&symbol, "<Unknown");
    gboolean inlined = parent && scan_contains(symbol, "[inlined]");
    row.node = parent ? parent->node : PROFILE_ROOT;
    if (!inlined)
        row.node =
            profile_descend(profile, row.node, named ? profile_intern_span(profile, symbol) : NULL,
                            PROFILE_NO_LIBRARY);
    g_array_append_val(open, row);
}

static gboolean read_deep_copy(Profile *profile, GBytes *content, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenRow));
    LineReader lines = text_lines(content);
    for (Span line; text_next_line(&lines, &line);)
        read_row(profile, open, line);
    close_rows(profile, open, 0);
    return TRUE;
}

const ProfileFormat instruments_format = {
    "instruments", "^[^\\t\\n]*\\t[^\\n]*\\t ?Symbol Names?\\s*$", read_deep_copy};
