/* `perf script`: for each sample a heading, then its frames from the leaf outward. */
#include "grader/profile/formats.h"
#include "grader/profile/perf_event.h"
#include "grader/profile/scan.h"

#define HEADING "\\d\\.\\d{6,9}: +(?:(\\d+) +)?(\\S+):(?= |$)"

typedef struct {
    Span address;
    const char *name;
    int library;
} Frame;

typedef struct {
    Profile *profile;
    GArray *frames;
    const char *event; /* the first; samples of others are left out */
    double weight;     /* of the sample being read; negative to leave it out */
} Reader;

static void end_sample(Reader *reader)
{
    guint node = PROFILE_ROOT;
    for (guint i = reader->frames->len; reader->weight >= 0 && i-- > 0;) {
        const Frame *frame = &g_array_index(reader->frames, Frame, i);
        node = profile_descend(reader->profile, node, frame->name, frame->library);
    }
    if (reader->weight >= 0) {
        profile_add_sample(reader->profile, node, 0, reader->weight);
        reader->profile->sample_count++;
    }
    g_array_set_size(reader->frames, 0);
    reader->weight = -1;
}

/* "ADDRESS SYMBOL+0xOFFSET (OBJECT)". Inlined frames come before their real one, at its address. */
static void read_frame(Reader *reader, Span line)
{
    scan_blanks(&line);
    Frame frame = {{line.start, 0}, NULL, PROFILE_NO_LIBRARY};
    while (frame.address.length < line.length && g_ascii_isxdigit(line.start[frame.address.length]))
        frame.address.length++;
    Span symbol = {line.start + frame.address.length, line.length - frame.address.length};
    Span object = scan_cut_at(&symbol, " (");
    if (frame.address.length == 0 || object.length < strlen(" ()"))
        return;
    scan_cut_at(&symbol, "+0x");
    scan_blanks(&symbol);
    if (symbol.length > 0 && !scan_contains(symbol, "[unknown]"))
        frame.name = profile_intern_span(reader->profile, symbol);
    gboolean inlined = scan_contains(object, "(inlined)");
    if (!inlined)
        frame.library = profile_library(
            reader->profile,
            profile_intern_span(reader->profile, (Span){object.start + 2, object.length - 3}));
    Frame *inner =
        reader->frames->len ? &g_array_index(reader->frames, Frame, reader->frames->len - 1) : NULL;
    if (inner && inner->library == PROFILE_NO_LIBRARY &&
        inner->address.length == frame.address.length &&
        memcmp(inner->address.start, frame.address.start, frame.address.length) == 0)
        *inner = frame;
    else
        g_array_append_val(reader->frames, frame);
}

static void read_heading(Reader *reader, Span line, const GMatchInfo *match)
{
    end_sample(reader);
    g_autofree char *period = g_match_info_fetch(match, 1);
    g_autofree char *event = g_match_info_fetch(match, 2);
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    reader->event = reader->event ? reader->event : profile_intern(reader->profile, event);
    if (perf_event_is_same(event, reader->event))
        reader->weight = *period ? g_ascii_strtod(period, NULL) : 1;
    /* Without call chains, the one frame follows on the same line. */
    read_frame(reader, (Span){line.start + end, line.length - (size_t)end});
}

static gboolean read_script(Profile *profile, GBytes *content, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GRegex) heading = g_regex_new(HEADING, G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    Reader reader = {.profile = profile, .frames = frames, .weight = -1};
    profile->sample_count = 0;
    LineReader lines = text_lines(content);
    for (Span line; text_next_line(&lines, &line);) {
        g_autoptr(GMatchInfo) match = NULL;
        if (line.length > 0 && *line.start != '\t' &&
            g_regex_match_full(heading, line.start, (gssize)MIN(line.length, 400), 0, 0, &match,
                               NULL))
            read_heading(&reader, line, match);
        else
            read_frame(&reader, line);
    }
    end_sample(&reader);
    return TRUE;
}

const ProfileFormat perf_script_format = {"perf-script", "\\d\\.\\d{6,9}: +(\\d+ +)?\\S+:( |\\r?$)",
                                          read_script};
