#include "grader/profile/naming.h"

#include "grader/base/json.h"
#include "grader/profile/calls.h"

/* One site proves nothing, since every program calls libc from _start at the same place. */
enum { LEAST_CALL_SITES = 2, DEBUG_ID_DIGITS = 32 };

/* An unwinder now and then skips a frame or invents one. */
static const double most_stray_share = 0.01;

static double *inclusive_counts(const Profile *profile)
{
    double *counts = g_new0(double, profile->nodes->len);
    for (guint i = 0; i < profile->samples->len; i++)
        counts[PROFILE_SAMPLE(profile, i)->node]++;
    for (guint i = profile->nodes->len - 1; i > PROFILE_ROOT; i--)
        counts[PROFILE_NODE(profile, i)->parent] += counts[i];
    return counts;
}

/* The frame above the kernel's was interrupted anywhere, not at a call. */
static gboolean is_called(const Profile *profile, const CallNode *node)
{
    const char *path =
        node->library >= 0 ? PROFILE_LIBRARY(profile, node->library)->path : "[kernel";
    return !g_str_has_prefix(path, "[kernel") && !strstr(path, "vmlinu");
}

static gboolean call_fits(const Binary *binary, const CallNode *caller, const CallNode *callee)
{
    const Symbol *target = NULL;
    if (!calls_precede(binary, (guint64)caller->address + 1, &target))
        return FALSE;
    /* An address with no symbol is in the table of stubs for shared libraries. */
    const Symbol *sampled = symbols_find(symbols_all(binary), (guint64)callee->address);
    if (!target || callee->library != caller->library)
        return TRUE;
    return !sampled || calls_lead_to(binary, target, sampled);
}

gboolean naming_fits(const Profile *profile, int library, const Binary *binary)
{
    const char *build_id = PROFILE_LIBRARY(profile, library)->build_id;
    if (symbols_all(binary)->len == 0 ||
        (*build_id && strcmp(build_id, symbols_build_id(binary)) == 0))
        return symbols_all(binary)->len > 0;
    g_autofree double *counts = inclusive_counts(profile);
    g_autoptr(GHashTable) sites = g_hash_table_new(g_int64_hash, g_int64_equal);
    double stray = 0;
    double inside = 0;
    for (guint i = PROFILE_ROOT + 1; i < profile->nodes->len; i++) {
        const CallNode *node = PROFILE_NODE(profile, i);
        const CallNode *caller = PROFILE_NODE(profile, node->parent);
        if (node->library == library) {
            inside = MAX(inside, counts[i]);
            stray += symbols_code(binary, (guint64)node->address, 1) ? 0 : counts[i];
        }
        if (caller->library != library || counts[i] == 0 || !is_called(profile, node))
            continue;
        if (call_fits(binary, caller, node))
            g_hash_table_add(sites, (gpointer)&caller->address);
        else
            stray += counts[i];
    }
    return g_hash_table_size(sites) >= LEAST_CALL_SITES && stray <= most_stray_share * inside;
}

void naming_apply(Profile *profile, int library, const GArray *symbols)
{
    g_autoptr(GHashTable) demangled = g_hash_table_new(NULL, NULL);
    for (guint i = PROFILE_ROOT + 1; i < profile->nodes->len; i++) {
        CallNode *node = PROFILE_NODE(profile, i);
        const Symbol *symbol = node->library == library && !node->name
                                   ? symbols_find(symbols, (guint64)node->address)
                                   : NULL;
        if (!symbol || (node->name = g_hash_table_lookup(demangled, symbol)))
            continue;
        g_autofree char *name = symbols_demangle(symbol->name);
        node->name = profile_intern(profile, name);
        g_hash_table_insert(demangled, (gpointer)symbol, (gpointer)node->name);
    }
}

static int library_with_id(const Profile *profile, const char *debug_id)
{
    g_autoptr(GString) digits = g_string_new(debug_id);
    g_string_replace(digits, "-", "", 0);
    for (guint i = 0; digits->len >= DEBUG_ID_DIGITS && i < profile->libraries->len; i++) {
        if (g_ascii_strncasecmp(digits->str, PROFILE_LIBRARY(profile, i)->debug_id,
                                DEBUG_ID_DIGITS) == 0)
            return (int)i;
    }
    return PROFILE_NO_LIBRARY;
}

void naming_apply_sidecar(Profile *profile, const char *path)
{
    g_autoptr(json_t) sidecar = json_load_file(path, 0, NULL);
    const json_t *strings = json_object_get(sidecar, "string_table");
    JSON_EACH (entry, json_object_get(sidecar, "data")) {
        int library = library_with_id(profile, json_get_text(entry, "debug_id"));
        g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
        JSON_EACH (row, json_object_get(entry, "symbol_table")) {
            Symbol symbol = {
                (guint64)json_integer_value(json_object_get(row, "rva")),
                (guint64)json_integer_value(json_object_get(row, "size")),
                json_as_text(json_array_get(
                    strings, (size_t)json_integer_value(json_object_get(row, "symbol"))))};
            symbol.size =
                symbol.size ? symbol.size : G_MAXUINT32; /* it then runs to the next one */
            /* samply makes up fun_ADDRESS for code with no symbol. */
            if (*symbol.name &&
                !g_regex_match_simple("^(fun_[0-9a-f]+|UNKNOWN)$", symbol.name, 0, 0))
                g_array_append_val(symbols, symbol);
        }
        symbols_sort(symbols);
        if (library != PROFILE_NO_LIBRARY)
            naming_apply(profile, library, symbols);
    }
}

gboolean naming_is_done(const Profile *profile, int library)
{
    long balance = 0;
    for (guint i = PROFILE_ROOT + 1; i < profile->nodes->len; i++) {
        const CallNode *node = PROFILE_NODE(profile, i);
        if (library == PROFILE_NO_LIBRARY || node->library == library)
            balance += node->name ? 1 : -1;
    }
    return balance > 0 || profile->functions->len > 0;
}

char *naming_short(const char *function)
{
    GString *name = g_string_new("");
    g_autoptr(GString) text = g_string_new(function);
    g_string_replace(text, "(anonymous namespace)", "", 0);
    int depth = 0;
    gboolean word_ended = FALSE;
    for (const char *at = text->str; *at && (depth > 0 || !strchr("(.[", *at) || name->len == 0);
         at++) {
        depth += (*at == '<' || *at == '{') - (*at == '>' || *at == '}');
        gboolean in_word = depth == 0 && (g_ascii_isalnum(*at) || *at == '_');
        if (in_word && word_ended)
            g_string_truncate(name, 0);
        if (in_word)
            g_string_append_c(name, *at);
        word_ended = !in_word;
    }
    return g_string_free(name, FALSE);
}

gboolean naming_shares_function(const Profile *profile, const Binary *binary)
{
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < symbols_all(binary)->len; i++) {
        g_autofree char *name =
            symbols_demangle(g_array_index(symbols_all(binary), Symbol, i).name);
        if (*name != '_' && strcmp(name, "main") != 0 && strcmp(name, "atexit") != 0)
            g_hash_table_add(defined, naming_short(name));
    }
    gboolean only_main = TRUE;
    guint count = profile->functions->len ? profile->functions->len : profile->nodes->len;
    for (guint i = 0; i < count; i++) {
        const char *name = profile->functions->len
                               ? g_array_index(profile->functions, Function, i).name
                               : PROFILE_NODE(profile, i)->name;
        g_autofree char *plain = name ? naming_short(name) : NULL;
        if (plain && g_hash_table_contains(defined, plain))
            return TRUE;
        only_main &= !plain || *plain == '_' || strcmp(plain, "main") == 0 ||
                     strcmp(plain, "frame_dummy") == 0;
    }
    /* With nothing to tell two programs apart, they may well be one. */
    return only_main || g_hash_table_size(defined) == 0;
}
