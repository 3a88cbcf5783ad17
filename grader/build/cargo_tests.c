/* The starter's tests under cargo. Files in tests/ replace the student's. Unit tests lie in files
 * that students edit, so the starter's are added to those under names of their own. */
#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/build/cargo.h"
#include "grader/build/cargo_log.h"
#include "grader/build/tests.h"
#include "grader/intake/lookup.h"

#define STORED_PREFIX "{starter}"

/* A test module or function that starts a line: what precedes its name, that, and the rest. */
static const char test_item[] =
    "^((?:#\\[[^]]*\\]\\s*)*?#\\[(?:cfg\\(test\\)|test)\\]\\s*(?:#\\[[^]]*\\]\\s*)*(?:pub\\s+)?"
    "(?:mod|fn)\\s+)(\\w+)(\\s*;|[^{;]*(?<block>\\{(?:[^{}\"'/"
    "r]++|r(?<fence>#*)\"[\\s\\S]*?\"\\k<fence>|"
    "\"(?:\\\\[\\s\\S]|[^\"\\\\])*+\"|'(?:\\\\.[^']*|[^'\\\\])'|//.*|/\\*[\\s\\S]*?\\*/|(?&block)|"
    "[\"'/r])*+\\}))";

static char *read_source(const char *folder, const char *file)
{
    g_auto(Descriptor) fd = files_open_beneath(folder, file);
    g_autoptr(GBytes) content = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    LineReader all = content ? text_lines(content) : (LineReader){0};
    return content ? g_strndup(all.at ? all.at : "", (gsize)(all.end - all.at)) : NULL;
}

/* A macro of the student's could otherwise take the place of an assertion. */
static gboolean write_tests(TestSession *session, const char *file, const char *before,
                            const char *tests, GError **error)
{
    g_autoptr(GRegex) macro = g_regex_new("(?<![\\w:])(?=(assert(_eq|_ne)?|panic|matches)!\\s*\\()",
                                          G_REGEX_RAW, 0, NULL);
    g_autofree char *qualified = g_regex_replace_literal(macro, tests, -1, 0, "::core::", 0, NULL);
    g_autofree char *text = g_strconcat(before, qualified, NULL);
    g_autofree char *path = g_build_filename(session->build->project, file, NULL);
    files_remove(path);
    if (!files_write(path, text, strlen(text), error))
        return FALSE;
    tests_guard(session, path);
    return TRUE;
}

/* For `mod NAME;` in `file`. Appends the attribute that leads to the starter's copy. */
static gboolean place_module(TestSession *session, const char *file, const char *name,
                             GString *added, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *base = g_path_get_basename(file);
    const char *stem = text_matches(base, "^(lib|main|mod)\\.rs$") ? "" : base;
    base[strlen(base) - strlen(".rs")] = '\0';
    for (Words end = (const char *const[]){".rs", "/mod.rs", NULL}; *end; end++) {
        g_autofree char *path = g_strconcat(stem, *stem ? "/" : "", name, *end, NULL);
        g_autofree char *whole = g_build_filename(folder, path, NULL);
        g_autofree char *tests = read_source(session->staff, whole);
        if (!tests)
            continue;
        g_string_append_printf(added, "#[path = \"%s\"] ", path);
        return tests_place_files(session, (const char *const[]){whole, NULL}, error) &&
               write_tests(session, whole, "", tests, error);
    }
    return TRUE;
}

static gboolean place_unit_tests(TestSession *session, const char *file, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new(test_item, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *given = read_source(session->staff, file);
    g_autofree char *own = read_source(session->build->project, file);
    g_autofree char *path = g_build_filename(session->build->project, file, NULL);
    if (!given || !own || g_hash_table_contains(session->guarded, path))
        return TRUE;
    g_autoptr(GString) added = g_string_new("");
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, given, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_string_append_c(added, '\n');
        if (g_str_has_suffix(parts[3], ";") && !place_module(session, file, parts[2], added, error))
            return FALSE;
        g_string_append_printf(added, "%s%s%s%s\n", parts[1], session->prefix, parts[2], parts[3]);
    }
    return added->len == 0 || write_tests(session, file, own, added->str, error);
}

static gboolean place(TestSession *session, GError **error)
{
    if (!tests_place_files(session, (const char *const[]){"tests/**", "**/tests/**", NULL}, error))
        return FALSE;
    JSON_EACH (test, session->wanted) {
        const char *const source[] = {json_get_text(test, "source"), NULL};
        if (json_is(test, "kind", "test") && !tests_place_files(session, source, error))
            return FALSE;
    }
    g_autoptr(GPtrArray) files =
        lookup_matches(session->staff, (const char *const[]){"**.rs", NULL});
    for (guint i = 0; i < files->len; i++) {
        if (!text_matches(files->pdata[i], "^(vendor|target)/") &&
            !place_unit_tests(session, files->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

static char *list_names(Build *build, const char *program, const char *option, GError **error)
{
    g_autoptr(Job) step =
        build_step(build, (const char *const[]){program, "--list", option, NULL}, NULL, error);
    if (!step)
        return NULL;
    g_autofree char *text = text_decode(step->out);
    return g_strconcat("\n", text, NULL);
}

static gboolean list_program(TestSession *session, const json_t *program, json_t *tests,
                             GError **error)
{
    const char *path = json_get_text(program, "path");
    gboolean is_apart = json_is(program, "kind", "test");
    if (!files_is_beneath(session->staff, json_get_text(program, "source")))
        return TRUE;
    g_autofree char *all = list_names(session->build, path, NULL, error);
    g_autofree char *ignored = all ? list_names(session->build, path, "--ignored", error) : NULL;
    if (!ignored)
        return FALSE;
    g_auto(GStrv) lines = g_strsplit(all, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *whole = g_strconcat("\n", *line, "\n", NULL);
        if (!g_str_has_suffix(*line, ": test") || strstr(ignored, whole) ||
            (!is_apart && !strstr(*line, session->prefix)))
            continue;
        g_autoptr(GString) filter = g_string_new_len(*line, strrchr(*line, ':') - *line);
        g_autoptr(GString) name = g_string_new(filter->str);
        g_string_replace(filter, session->prefix, STORED_PREFIX, 0);
        g_string_replace(name, session->prefix, "", 0);
        json_t *test = json_copy((json_t *)program);
        json_object_del(test, "path");
        json_object_set_new(test, "filter", json_text(filter->str));
        json_object_set_new(test, "name",
                            json_sprintf("%s%s%s", is_apart ? json_get_text(test, "target") : "",
                                         is_apart ? "::" : "", name->str));
        json_array_append_new(tests, test);
    }
    return TRUE;
}

static int compare_sources(const void *a, const void *b)
{
    return strcmp(json_get_text(*(json_t *const *)a, "source"),
                  json_get_text(*(json_t *const *)b, "source"));
}

static json_t *list(TestSession *session, GError **error)
{
    Build *build = session->build;
    const CargoSettings *settings = build->spec->system.settings;
    const char *const action[] = {"test", "--no-run", settings->test ? "--test" : "--tests",
                                  settings->test, NULL};
    g_autoptr(Job) step = cargo_run(build, action, error);
    if (step && !job_succeeded(step))
        cargo_log_explain(build, settings->profile, step, error);
    if (!step || !job_succeeded(step))
        return NULL;
    g_autoptr(json_t) programs = cargo_log_test_programs(build, step);
    /* cargo reports them as they happen to finish. */
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    JSON_EACH (program, programs)
        g_ptr_array_add(sorted, program);
    g_ptr_array_sort(sorted, compare_sources);
    g_autoptr(json_t) tests = json_array();
    for (guint i = 0; i < sorted->len; i++) {
        if (!list_program(session, sorted->pdata[i], tests, error))
            return NULL;
    }
    return g_steal_pointer(&tests);
}

static Job *compile_target(Build *build, const json_t *test, GError **error)
{
    const char *target = json_get_text(test, "target");
    g_autofree char *option = g_strconcat("--", json_get_text(test, "kind"), NULL);
    const char *const action[] = {"test", "--no-run", option,
                                  json_is(test, "kind", "lib") ? NULL : target, NULL};
    g_autoptr(Job) step = cargo_run(build, action, error);
    if (!step || !text_has_match(step->err, "^error: no test target named"))
        return g_steal_pointer(&step);
    /* `cargo package` lists only the tests that it packed. */
    const char *const add[] = {
        "sh",
        "-c",
        "printf '\\n[[test]]\\nname = \"%s\"\\npath = \"%s\"\\n' \"$0\" \"$1\" >>Cargo.toml",
        target,
        json_get_text(test, "source"),
        NULL};
    return build_require_step(build, add, error) ? cargo_run(build, action, error) : NULL;
}

/* The program's path, or else why there is none. */
static json_t *find_program(TestSession *session, const json_t *test, const Job *step)
{
    const Build *build = session->build;
    const char *source = json_get_text(test, "source");
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) programs = cargo_log_test_programs(build, step);
    JSON_EACH (program, job_succeeded(step) ? programs : NULL) {
        if (json_is(program, "source", source)) {
            tests_guard(session, json_get_text(program, "path"));
            return json_incref(program);
        }
    }
    if (job_succeeded(step)) {
        fault_of_student(&failure, &(Failure){.cause = CAUSE_TESTS_CHANGED, .subject = source});
    } else {
        cargo_log_explain(build, "test", step, &failure);
        fault_hint(&failure, "The starter's tests must compile with your code. Keep all that they "
                             "use, under the same names and in the same files.");
    }
    return fault_to_json(failure);
}

/* One by one, so that a target that does not compile costs only its own tests. */
static gboolean compile(TestSession *session, GError **error)
{
    JSON_EACH (test, session->wanted) {
        const char *source = json_get_text(test, "source");
        if (json_object_get(session->programs, source))
            continue;
        g_autoptr(Job) step = compile_target(session->build, test, error);
        if (!step)
            return FALSE;
        json_object_set_new(session->programs, source, find_program(session, test, step));
    }
    return TRUE;
}

static gboolean run(TestSession *session, const json_t *test, GError **error)
{
    const json_t *program = json_object_get(session->programs, json_get_text(test, "source"));
    if (fault_from_json(program, error))
        return FALSE;
    const char *path = json_get_text(program, "path");
    g_autoptr(GString) filter = g_string_new(json_get_text(test, "filter"));
    g_string_replace(filter, STORED_PREFIX, session->prefix, 0);
    g_autofree char *folder = g_strconcat("CARGO_MANIFEST_DIR=", session->build->project, NULL);
    return tests_execute(
        session,
        &(TestCommand){
            .name = json_get_text(test, "name"),
            .command = (const char *const[]){"/usr/bin/env", path, "--exact", filter->str, NULL},
            .environment = (const char *const[]){folder, NULL},
            .program = path,
            .passed = "\\A(?![\\s\\S]*running 0 tests)[\\s\\S]*\\b1 passed;",
            .quote_from = "panicked at|^Error: |^note: test did not|overflowed its stack",
        },
        error);
}

const TestRunner cargo_test_runner = {
    .advice = "The grader runs the starter's copy of each test. Run them with: cargo test",
    .place = place,
    .list = list,
    .compile = compile,
    .run = run,
};
