#include "grader/build/words.h"

#include "grader/base/text.h"

enum { MOST_FOUND = 2000, LONGEST_WORD = 200 };

typedef enum { OWNER_SYSTEM, OWNER_STAFF, OWNER_STUDENT } Owner;

typedef struct {
    const json_t *request;
    GRegex *pattern;
    gboolean is_rust;
    const char *at;
    const char *end;
    GPtrArray *files; /* the includes that are open */
    Owner owner;      /* of the last */
    json_int_t line;
    char *macro; /* that the line defines */
    json_t *found;
    json_t *defined; /* by word: where a macro of the student's has it */
    json_t *macros;
    json_t *leads_to; /* by macro: its words */
    json_t *met;
} Scan;

static gboolean is_at(const Scan *scan, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(scan->end - scan->at) >= length && memcmp(scan->at, text, length) == 0;
}

static void advance(Scan *scan, size_t count)
{
    for (; count > 0 && scan->at < scan->end; count--)
        scan->line += *scan->at++ == '\n';
}

static void skip_to(Scan *scan, const char *text)
{
    while (scan->at < scan->end && !is_at(scan, text))
        advance(scan, 1);
}

static gboolean is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

static void skip_comment(Scan *scan)
{
    advance(scan, 2);
    for (int depth = 1; depth > 0 && scan->at < scan->end;) {
        int change = (scan->is_rust && is_at(scan, "/*")) - is_at(scan, "*/");
        depth += change;
        advance(scan, change ? 2 : 1);
    }
}

static void skip_quoted(Scan *scan)
{
    char quote = *scan->at++;
    if (scan->is_rust && quote == '\'' && scan->at < scan->end && *scan->at != '\\') {
        const char *after = g_utf8_next_char(scan->at);
        if (after >= scan->end || *after != '\'')
            return; /* a lifetime */
    }
    while (scan->at < scan->end && *scan->at != quote && (scan->is_rust || *scan->at != '\n'))
        advance(scan, *scan->at == '\\' ? 2 : 1);
    advance(scan, scan->at < scan->end && *scan->at == quote);
}

/* r#"..."# and R"x(...)x", of which `word` would be the start. */
static gboolean skip_raw_string(Scan *scan, const char *word)
{
    static const char *const rust[] = {"r", "br", "cr", NULL};
    static const char *const cpp[] = {"R", "LR", "uR", "UR", "u8R", NULL};
    if (!g_strv_contains(scan->is_rust ? rust : cpp, word))
        return FALSE;
    g_autofree char *next = g_strndup(scan->at, MIN((gsize)(scan->end - scan->at), 300));
    int length = (int)(scan->is_rust ? strspn(next, "#") : strcspn(next, "( \n"));
    if (scan->is_rust ? next[length] != '"' : *next != '"' || next[length] != '(')
        return FALSE;
    g_autofree char *close = scan->is_rust ? g_strdup_printf("\"%.*s", length, next)
                                           : g_strdup_printf(")%.*s\"", length - 1, next + 1);
    advance(scan, (size_t)length + 1);
    skip_to(scan, close);
    advance(scan, strlen(close));
    return TRUE;
}

static void add_to_list(json_t *lists, const char *key, const char *item)
{
    if (!json_object_get(lists, key))
        json_object_set_new(lists, key, json_array());
    json_array_append_new(json_object_get(lists, key), json_text(item));
}

static void note_macro(Scan *scan, const char *word)
{
    add_to_list(scan->macros, word, scan->macro);
    add_to_list(scan->leads_to, scan->macro, word);
}

static void note_word(Scan *scan, const char *word)
{
    gboolean is_theirs = scan->owner != OWNER_STUDENT;
    if (scan->files->len == 0)
        return;
    if (is_theirs && scan->macro) {
        if (g_regex_match(scan->pattern, scan->macro, 0, NULL))
            return;
        const json_t *more = json_object_get(scan->leads_to, word);
        if (strcmp(word, scan->macro) != 0 && json_array_size(more) > 0)
            note_macro(scan, json_as_text(json_array_get(more, 0)));
    }
    if ((scan->owner == OWNER_SYSTEM && !scan->macro) ||
        !g_regex_match(scan->pattern, word, 0, NULL))
        return;
    g_autoptr(json_t) place =
        json_pack("{so sI so}", "file", json_from_path(scan->files->pdata[scan->files->len - 1]),
                  "line", scan->line, "word", json_text(word));
    if (scan->macro && is_theirs)
        note_macro(scan, word);
    else if (scan->macro)
        json_object_set(scan->defined, word, place);
    else if (json_array_size(scan->found) < MOST_FOUND)
        /* The harness may expand a macro of the student's. */
        json_array_append(scan->found, is_theirs ? json_object_get(scan->defined, word) : place);
}

static char *read_word(Scan *scan)
{
    const char *start = scan->at;
    gboolean is_number = !scan->is_rust && scan->at < scan->end && g_ascii_isdigit(*start);
    while (scan->at < scan->end && (is_letter(*scan->at) || (is_number && *scan->at == '\'')))
        scan->at++;
    return g_strndup(start, MIN((gsize)(scan->at - start), LONGEST_WORD));
}

static Owner owner_of(const Scan *scan, const char *path)
{
    if (json_object_get(json_object_get(scan->request, "staff"), path))
        return OWNER_STAFF;
    return files_relative_to(json_get_text(scan->request, "root"), path) ||
                   text_matches(path, "^/(proc|dev)/")
               ? OWNER_STUDENT
               : OWNER_SYSTEM;
}

/* `# LINE "FILE" FLAGS`. Only entering and leaving a file count, since #line can claim any name. */
static void read_marker(Scan *scan, const char *text)
{
    const char *open = strchr(text, '"');
    const char *close = strrchr(text, '"');
    if (!open || close == open)
        return;
    scan->line = g_ascii_strtoll(text + 1, NULL, 10) % G_MAXINT - 1;
    if (scan->files->len == 0 || g_str_has_prefix(close, "\" 1")) {
        g_autofree char *escaped = g_strndup(open + 1, (gsize)(close - open - 1));
        g_autofree char *name = g_strcompress(escaped);
        g_ptr_array_add(scan->files,
                        g_canonicalize_filename(name, json_get_text(scan->request, "folder")));
    } else if (g_str_has_prefix(close, "\" 2") && scan->files->len > 1) {
        g_ptr_array_remove_index(scan->files, scan->files->len - 1);
    }
    const char *file = scan->files->pdata[scan->files->len - 1];
    scan->owner = owner_of(scan, file);
    if (scan->owner == OWNER_STUDENT && json_object_size(scan->met) < MOST_FOUND)
        json_object_set_new(scan->met, file, json_true());
}

static void read_directive(Scan *scan)
{
    const char *start = scan->at;
    if (is_at(scan, "#define ")) {
        advance(scan, strlen("#define "));
        scan->macro = read_word(scan);
        return;
    }
    skip_to(scan, "\n");
    g_autofree char *text = g_strndup(start, (gsize)(scan->at - start));
    if (text[1] == ' ') {
        read_marker(scan, text);
    } else if (g_str_has_prefix(text, "#pragma ")) {
        text[strlen("#pragma ") + strcspn(text + strlen("#pragma "), " (")] = '\0';
        note_word(scan, text);
    }
}

static void read_token(Scan *scan, gboolean starts_line)
{
    if (starts_line && !scan->is_rust && *scan->at == '#') {
        read_directive(scan);
    } else if (is_at(scan, "//")) {
        skip_to(scan, "\n");
    } else if (is_at(scan, "/*")) {
        skip_comment(scan);
    } else if (*scan->at == '"' || *scan->at == '\'') {
        skip_quoted(scan);
    } else if (is_letter(*scan->at)) {
        g_autofree char *word = read_word(scan);
        if (!skip_raw_string(scan, word))
            note_word(scan, word);
    } else {
        if (*scan->at == '\n')
            g_clear_pointer(&scan->macro, g_free);
        advance(scan, 1);
    }
}

json_t *words_task(const json_t *request, GError **error)
{
    g_autofree char *path = worker_file(0);
    g_autoptr(GBytes) content = files_map(path, error);
    g_autoptr(GRegex) pattern = content ? g_regex_new(json_get_text(request, "pattern"),
                                                      G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, error)
                                        : NULL;
    if (!pattern)
        return NULL;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) defined = json_object();
    g_autoptr(json_t) leads_to = json_object();
    LineReader all = text_lines(content);
    Scan scan = {.request = request,
                 .pattern = pattern,
                 .is_rust = json_object_get(request, "file") != NULL,
                 .at = all.at,
                 .end = all.end,
                 .files = files,
                 .line = 1,
                 .found = json_array(),
                 .defined = defined,
                 .macros = json_object(),
                 .leads_to = leads_to,
                 .met = json_object()};
    if (scan.is_rust) {
        g_ptr_array_add(files, json_to_path(json_object_get(request, "file")));
        scan.owner = OWNER_STUDENT;
    } else if (!text_starts_with(content, "# ")) {
        scan.at = scan.end;
    }
    while (scan.at < scan.end)
        read_token(&scan, scan.at == all.at || scan.at[-1] == '\n');
    g_free(scan.macro);
    return json_pack("{so so so}", "found", scan.found, "macros", scan.macros, "files", scan.met);
}
