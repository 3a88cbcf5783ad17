#include "grader/profile/fit.h"

#include "grader/profile/naming.h"

enum { SHORTEST_TELLING_LINE = 4, FEWEST_FRAMES = 3 };

static char *without_spaces(Span text)
{
    GString *dense = g_string_sized_new(text.length);
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] && !g_ascii_isspace(text.start[i]))
            g_string_append_c(dense, text.start[i]);
    }
    return g_string_free(dense, FALSE);
}

char *fit_digest(GBytes *content)
{
    g_autofree char *dense =
        without_spaces((Span){g_bytes_get_data(content, NULL), g_bytes_get_size(content)});
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, dense, -1);
}

/* Half will do, since the code may have changed after it was measured. */
static void fit_lines(Profile *profile, GBytes *sources)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LineReader lines = text_lines(sources);
    for (Span line; text_next_line(&lines, &line);)
        g_hash_table_add(known, without_spaces(line));
    guint telling = 0;
    guint found = 0;
    for (guint i = 0; i < profile->source_lines->len; i++) {
        const char *quoted = profile->source_lines->pdata[i];
        g_autofree char *line = without_spaces((Span){quoted, strlen(quoted)});
        if (strlen(line) < SHORTEST_TELLING_LINE || strcmp(line, "/*EOF*/") == 0)
            continue;
        telling++;
        found += g_hash_table_contains(known, line) != FALSE;
    }
    if (telling > 0 && found == 0)
        profile->misfit = "none of its source lines is in your code or the starter's";
    else if (found * 2 < telling || telling == 0)
        profile->doubt = "most of its source lines are not in your code or the starter's";
}

static GHashTable *identifiers_in(GBytes *sources)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize size = 0;
    const char *text = g_bytes_get_data(sources, &size);
    for (gsize start = 0, at = 0; at <= size; at++) {
        if (at < size && (g_ascii_isalnum(text[at]) || text[at] == '_'))
            continue;
        if (at > start)
            g_hash_table_add(names, g_strndup(text + start, at - start));
        start = at + 1;
    }
    return names;
}

/* Libraries and the compiler add functions that no source names: those with a namespace, a leading
 * underscore or no name. So only a plain name that the source lacks counts against a profile. */
static void fit_functions(Profile *profile, int library, GBytes *sources)
{
    g_autoptr(GHashTable) known = identifiers_in(sources);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GRegex) plain = g_regex_new(
        "^(?!main$|frame_dummy|\\w*register_tm_clones|start$|etext$)[A-Za-z]\\w*(?=$|[.(])",
        G_REGEX_RAW, 0, NULL);
    guint own = 0;
    guint strange = 0;
    for (guint i = PROFILE_ROOT + 1; i < profile->nodes->len; i++) {
        const CallNode *node = PROFILE_NODE(profile, i);
        if (!node->name || node->library != library ||
            !g_hash_table_add(seen, (gpointer)node->name))
            continue;
        g_autofree char *name = naming_short(node->name);
        if (g_hash_table_contains(known, name))
            own += strcmp(name, "main") != 0;
        else
            strange += g_regex_match(plain, node->name, 0, NULL) != FALSE;
    }
    if (strange > 0 && own == 0)
        profile->doubt = "its functions are not in your code or the starter's";
}

void fit_to_sources(Profile *profile, int library, GBytes *sources)
{
    gboolean has_stacks =
        strcmp(profile->kind, "samply") == 0 || strcmp(profile->kind, "instruments") == 0;
    if (profile->is_sketchy || (has_stacks && profile->nodes->len <= FEWEST_FRAMES))
        profile->doubt = "it lacks parts that the profiler always writes";
    if (g_bytes_get_size(sources) == 0)
        return;
    if (strcmp(profile->kind, "gcov") == 0)
        fit_lines(profile, sources);
    else
        fit_functions(profile, library, sources);
}
