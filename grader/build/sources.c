#include "grader/build/sources.h"

#include "grader/base/text.h"
#include "grader/build/compiler_calls.h"
#include "grader/build/overlay.h"
#include "grader/intake/lookup.h"
#include "grader/jail/worker.h"

enum { MOST_FOUND = 20, MOST_FILES = 500 };

typedef struct {
    Build *build;
    const char *pattern;
    json_t *staff; /* absolute paths, as keys */
    json_t *seen;  /* likewise, with commands too */
    json_t *found;
    char *doubt;
} Search;

static GBytes *map_built(const Search *search, const char *path)
{
    const char *relative = files_relative_to(search->build->folder, path);
    g_auto(Descriptor) fd = relative ? files_open_beneath(search->build->folder, relative) : -1;
    return fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
}

static void doubt(Search *search, const char *path, const char *reason)
{
    g_autofree char *file = build_shorten_paths(search->build, path);
    if (!search->doubt)
        search->doubt = g_strdup_printf("%.200s %s", file, reason);
}

static gboolean is_new(Search *search, const char *key)
{
    if (json_object_get(search->seen, key))
        return FALSE;
    if (json_object_size(search->seen) < MOST_FILES)
        return json_object_set_new_nocheck(search->seen, key, json_true()) == 0;
    doubt(search, "the build", "has too many files to search");
    return FALSE;
}

static void add_place(Search *search, const char *path, double line, const char *word)
{
    g_autofree char *file = build_shorten_paths(search->build, path);
    g_autoptr(json_t) place =
        json_pack("{so sf so}", "file", json_text(file), "line", line, "word", json_text(word));
    JSON_EACH (other, search->found) {
        if (json_is(other, "file", json_get_text(place, "file")) &&
            json_get_number(other, "line") == line)
            return;
    }
    if (json_array_size(search->found) < MOST_FOUND)
        json_array_append(search->found, place);
}

/* Whether the word on that line came from a macro of the staff's or the system's. */
static gboolean is_excused(const Search *search, const char *path, const json_t *place,
                           const json_t *macros)
{
    g_autoptr(GBytes) content = json_array_size(macros) ? map_built(search, path) : NULL;
    LineReader lines = content ? text_lines(content) : (LineReader){0};
    Span line = {"", 0};
    while ((double)lines.number < json_get_number(place, "line") && text_next_line(&lines, &line))
        continue;
    g_autofree char *text = g_strndup(line.start, line.length);
    g_auto(GStrv) words = g_regex_split_simple(
        "//.*|/\\*.*?(?:\\*/|$)|\"(?:\\\\.|[^\"])*\"|'\\\\?.'|\\W", text, G_REGEX_RAW, 0);
    JSON_EACH (macro, g_strv_contains((Words)words, json_get_text(place, "word")) ? NULL : macros) {
        if (*json_as_text(macro) && g_strv_contains((Words)words, json_as_text(macro)))
            return TRUE;
    }
    return FALSE;
}

/* Takes over `request`. */
static json_t *scan(Search *search, GBytes *code, json_t *request, GError **error)
{
    Jail *jail = search->build->builder->jail;
    g_autoptr(json_t) owned = request;
    g_autofree char *copy = jail_private_path(jail, "code");
    json_object_set_new(request, "pattern", json_string(search->pattern));
    WorkerCall call = {.task = "words",
                       .subject = "The source code",
                       .request = owned,
                       .files = (const char *const[]){copy, NULL}};
    json_t *reply = files_write(copy, g_bytes_get_data(code, NULL), g_bytes_get_size(code), error)
                        ? worker_call(jail, &call, error)
                        : NULL;
    files_remove(copy);
    JSON_EACH (place, json_object_get(reply, "found")) {
        const char *word = json_get_text(place, "word");
        g_autofree char *path = json_to_path(json_object_get(place, "file"));
        if (json_array_size(search->found) < MOST_FOUND &&
            !is_excused(search, path, place,
                        json_object_get(json_object_get(reply, "macros"), word)))
            add_place(search, path, json_get_number(place, "line"), word);
    }
    return reply;
}

/* The compiler passes these on as if it had entered that file itself. */
static void look_for_markers(Search *search, const json_t *files)
{
    static const char marker[] =
        "^\\h*(?:/\\*.*?\\*/\\h*)*(?:#|%:)(?:\\h|/\\*[\\s\\S]*?\\*/|\\\\\\r?\\n)*\\d";
    const char *path;
    json_t *unused;
    json_object_foreach ((json_t *)files, path, unused) {
        g_autoptr(GBytes) content = map_built(search, path);
        if (content && text_has_match(content, marker))
            doubt(search, path, "has line markers, which hide where code comes from");
    }
}

static gboolean preprocess(Search *search, const CompilerCall *call, const char *source,
                           GError **error)
{
    static const char changes_output[] =
        "^-(M|[PC]+$|d[A-Z]+$|save-temps|f(preprocessed|directives-only|use-line-directives)|"
        "Wp,-(?![DU]))";
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "env", "-C", call->folder, call->program, "-E", "-dD", "-w",
                            NULL);
    for (guint i = 0; i < call->words->len; i++) {
        const CallWord *word = &g_array_index(call->words, CallWord, i);
        if (word->kind == WORD_FLAG && !text_matches(word->text, changes_output))
            g_strv_builder_add(builder, word->text);
    }
    g_strv_builder_add(builder, source);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *key = g_strjoinv("\n", command);
    if (!is_new(search, key))
        return TRUE;
    g_autoptr(Job) step = build_step(search->build, (Words)command, NULL, error);
    if (!step)
        return FALSE;
    if (!job_succeeded(step) || !text_starts_with(step->out, "# "))
        doubt(search, source, "could not be preprocessed again");
    g_autoptr(json_t) reply =
        scan(search, step->out,
             json_pack("{so so sO}", "folder", json_text(call->folder), "root",
                       json_text(search->build->folder), "staff", search->staff),
             error);
    look_for_markers(search, json_object_get(reply, "files"));
    return reply != NULL;
}

static gboolean search_call(Search *search, const CompilerCall *call, GError **error)
{
    gboolean names_language = FALSE;
    for (guint i = 0; i < call->words->len; i++) {
        const CallWord *word = &g_array_index(call->words, CallWord, i);
        const char *relative = files_relative_to(search->build->folder, word->text);
        if (word->kind == WORD_FLAG && g_str_has_prefix(word->text, "-x"))
            names_language = g_str_has_prefix(word->text, "-xc");
        /* CMake tries the compiler on files of its own. */
        if (word->kind == WORD_FLAG || !relative ||
            text_matches(relative, "^cmake/CMakeFiles/(?!.*\\.dir/)"))
            continue;
        if (names_language || compiler_calls_is_source(relative)) {
            if (!preprocess(search, call, word->text, error))
                return FALSE;
        } else if (json_object_get(search->staff, word->text)) {
            continue;
        } else if (text_matches(relative, "\\.[sS]$")) {
            if (is_new(search, word->text) && text_matches("asm", search->pattern))
                add_place(search, word->text, 1, "asm");
        } else if (word->kind == WORD_SOURCE || text_matches(relative, "\\.ii?$")) {
            doubt(search, word->text, "is not C, C++ or Rust source");
        }
    }
    return TRUE;
}

/* rustc lists the files that it read, relative to the workspace, which may lie above the crate. */
static void add_rust_files(const Search *search, GBytes *list, GPtrArray *files)
{
    const Build *build = search->build;
    LineReader lines = text_lines(list);
    for (Span line; files->len <= MOST_FILES && text_next_line(&lines, &line);) {
        if (line.length < 2 || line.start[line.length - 1] != ':')
            continue;
        g_autoptr(GString) name = g_string_new_len(line.start, (gssize)line.length - 1);
        g_string_replace(name, "\\ ", " ", 0);
        for (g_autofree char *folder = g_strdup(build->project); strcmp(folder, build->folder) != 0;
             *strrchr(folder, '/') = '\0') {
            g_autofree char *path = g_canonicalize_filename(name->str, folder);
            g_autoptr(GBytes) content = map_built(search, path);
            if (content && !g_ptr_array_find_with_equal_func(files, path, g_str_equal, NULL))
                g_ptr_array_add(files, g_steal_pointer(&path));
            if (content)
                break;
        }
    }
}

/* Rust's macros cannot join words, so each word stands in some file. */
static gboolean search_rust(Search *search, GError **error)
{
    g_autoptr(GPtrArray) lists =
        lookup_matches(search->build->folder, (const char *const[]){"target/**.d", NULL});
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lists->len; i++) {
        g_autofree char *path = g_build_filename(search->build->folder, lists->pdata[i], NULL);
        g_autoptr(GBytes) list = map_built(search, path);
        if (list)
            add_rust_files(search, list, files);
    }
    for (guint i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        g_autoptr(GBytes) code = map_built(search, path);
        gboolean is_code = g_str_has_suffix(path, ".rs");
        /* Any other file is data for include_str!, unless some file makes it code. */
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *quoted = g_regex_escape_string(name, -1);
        g_autofree char *as_data = g_strdup_printf("include_(str|bytes)!\\s*\\([^;]*%s\"", quoted);
        gboolean is_data = text_matches(name, "^(Cargo|clippy)\\.toml$");
        for (guint at = 0; !is_code && !is_data && at < files->len; at++) {
            g_autoptr(GBytes) other = map_built(search, files->pdata[at]);
            is_data = other && text_has_match(other, as_data);
        }
        if (!code || is_data || !is_new(search, path) || json_object_get(search->staff, path))
            continue;
        g_autoptr(json_t) reply =
            scan(search, code, json_pack("{so}", "file", json_from_path(path)), error);
        if (!reply)
            return FALSE;
    }
    return TRUE;
}

static json_t *visit(Build *build, const void *pattern, GError **error)
{
    const BuildSpec *spec = build->spec;
    if (!compiler_calls_start(build, error) ||
        !build_system_of(spec)->run(build, spec->system.settings, error))
        return NULL;
    g_autoptr(GPtrArray) calls = compiler_calls_finish(build);
    g_autoptr(json_t) staff = json_object();
    g_autoptr(json_t) seen = json_object();
    g_autoptr(json_t) found = json_array();
    g_autofree char *given = g_canonicalize_filename(spec->dir, build->builder->starter);
    g_autoptr(GPtrArray) theirs = overlay_staff_files(spec, given);
    for (guint i = 0; i < theirs->len; i++) {
        g_autofree char *path = g_build_filename(build->project, theirs->pdata[i], NULL);
        g_autofree char *original = g_build_filename(given, theirs->pdata[i], NULL);
        if (files_is_beneath(build->project, theirs->pdata[i]) &&
            files_same_content(path, original))
            json_object_set_new(staff, path, json_true());
    }
    Search search = {build, pattern, staff, seen, found, NULL};
    gboolean is_done = search_rust(&search, error);
    for (guint i = 0; is_done && i < calls->len; i++)
        is_done = search_call(&search, calls->pdata[i], error);
    if (json_object_size(seen) == 0)
        doubt(&search, "the build", "compiled no C, C++ or Rust that the grader could see");
    g_autofree char *reason = search.doubt;
    return is_done ? json_pack("{sO so*}", "found", found, "doubt", json_text(reason)) : NULL;
}

json_t *sources_search(Builder *builder, const BuildSpec *spec, const char *tree,
                       const char *pattern, GError **error)
{
    return build_visit(builder, spec, tree, visit, pattern, error);
}
