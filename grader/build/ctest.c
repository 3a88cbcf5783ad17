/* The starter's tests under CTest. CMake's files say what a test is, so they are the starter's. */
#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/text.h"
#include "grader/build/cmake_reply.h"
#include "grader/build/compiler_calls.h"
#include "grader/build/overlay.h"
#include "grader/build/tests.h"
#include "grader/intake/lookup.h"

static const char *const test_globs[] = {
    "test/**",    "tests/**", "**/test/**", "**/tests/**", "test.*",     "**/test.*", "tests.*",
    "**/tests.*", "test_*",   "**/test_*",  "**_test.*",   "**_tests.*", NULL};

static gboolean place(TestSession *session, GError **error)
{
    const Build *build = session->build;
    g_autoptr(GPtrArray) settings =
        lookup_matches(session->staff, build_system_of(build->spec)->settings_files);
    return overlay_files(session->staff, build->project, settings, error) &&
           tests_place_files(session, test_globs, error);
}

static char *binary_folder(const Build *build)
{
    return g_build_filename(build->folder, CMAKE_BINARY_FOLDER, NULL);
}

static Job *build_all(Build *build, GError **error)
{
    g_autofree char *folder = binary_folder(build);
    g_autofree char *cores = g_strdup_printf("%u", host_cores());
    return build_step(build,
                      (const char *const[]){"cmake", "--build", folder, "--parallel", cores, NULL},
                      (const char *const[]){"MAKEFLAGS=-k", NULL}, error);
}

static gboolean has_property(const json_t *test, const char *name)
{
    JSON_EACH (property, json_object_get(test, "properties")) {
        if (json_is(property, "name", name) && !json_is_false(json_object_get(property, "value")))
            return TRUE;
    }
    return FALSE;
}

typedef enum { AUTHOR_STUDENT, AUTHOR_STAFF, AUTHOR_STAFF_WHO_EXITS } Author;

/* A program's symbol table names its sources. */
static Author find_author(const TestSession *session, const char *program)
{
    g_autoptr(GPtrArray) files = lookup_matches(session->staff, test_globs);
    g_ptr_array_extend_and_steal(files, overlay_staff_files(session->build->spec, session->staff));
    g_autoptr(GBytes) binary = files_map(program, NULL);
    Author author = AUTHOR_STUDENT;
    for (guint i = 0; binary && i < files->len; i++) {
        g_autofree char *name = g_path_get_basename(files->pdata[i]);
        g_autofree char *symbol = g_strdup_printf("\\x00\\Q%s\\E\\x00", name);
        g_autofree char *path = g_build_filename(session->staff, files->pdata[i], NULL);
        g_autoptr(GBytes) source = compiler_calls_is_source(name) ? files_map(path, NULL) : NULL;
        if (source && text_has_match(binary, symbol))
            author = MAX(author,
                         text_has_match(source, "\\b_?[eE]xit\\s*\\((?!\\s*(-?[1-9]|EXIT_FAILURE))")
                             ? AUTHOR_STAFF_WHO_EXITS
                             : AUTHOR_STAFF);
    }
    return author;
}

static gboolean add_test(TestSession *session, const json_t *entry, json_t *tests, GError **error)
{
    const char *name = json_get_text(entry, "name");
    const json_t *command = json_object_get(entry, "command");
    const char *path = json_as_text(json_array_get(command, 0));
    const char *program = files_relative_to(session->build->folder, path);
    Author author = program ? find_author(session, path) : AUTHOR_STUDENT;
    if (program && author == AUTHOR_STUDENT && !has_property(entry, "PASS_REGULAR_EXPRESSION"))
        return node_fault(session->build->spec->node, error,
                          "the test `%s` is a program that students could empty; list its source "
                          "under `protect`, or move that to tests/",
                          name);
    json_array_append_new(
        tests, json_pack("{so so* sb}", "name", json_text(name), "program", json_text(program),
                         "returns", author == AUTHOR_STAFF && !has_property(entry, "WILL_FAIL")));
    return TRUE;
}

static json_t *list(TestSession *session, GError **error)
{
    Build *build = session->build;
    g_autofree char *folder = binary_folder(build);
    g_autoptr(Job) built = build_all(build, error);
    if (built && !job_succeeded(built))
        build_explain(build, built, error);
    const char *const command[] = {"ctest", "--test-dir", folder, "--show-only=json-v1", NULL};
    g_autoptr(Job) step =
        built && job_succeeded(built) ? build_step(build, command, NULL, error) : NULL;
    if (!step)
        return NULL;
    /* Some versions first say which folder they enter. */
    g_autofree char *text = text_capture(step->out, "^(\\{[\\s\\S]*)");
    g_autoptr(json_t) reply = text ? json_loads(text, 0, NULL) : NULL;
    g_autoptr(json_t) tests = json_array();
    JSON_EACH (entry, json_object_get(reply, "tests")) {
        if (!has_property(entry, "DISABLED") && !has_property(entry, "FIXTURES_SETUP") &&
            !has_property(entry, "FIXTURES_CLEANUP") && !add_test(session, entry, tests, error))
            return NULL;
    }
    return g_steal_pointer(&tests);
}

static gboolean compile(TestSession *session, GError **error)
{
    Build *build = session->build;
    g_autoptr(Job) step = build_all(build, error);
    if (!step)
        return FALSE;
    g_autoptr(GError) failure = NULL;
    if (!job_succeeded(step))
        build_explain(build, step, &failure);
    g_autoptr(GPtrArray) files =
        lookup_matches(build->folder, (const char *const[]){CMAKE_BINARY_FOLDER "/**.cmake", NULL});
    JSON_EACH (test, session->wanted) {
        const char *program = json_get_text(test, "program");
        if (*program && failure && !files_is_beneath(build->folder, program))
            json_object_set_new(session->programs, program, fault_to_json(failure));
        else if (*program)
            g_ptr_array_add(files, g_strdup(program));
    }
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(build->folder, files->pdata[i], NULL);
        tests_guard(session, path);
    }
    return TRUE;
}

static gboolean run(TestSession *session, const json_t *test, GError **error)
{
    const Build *build = session->build;
    const char *program = json_get_text(test, "program");
    if (fault_from_json(json_object_get(session->programs, program), error))
        return FALSE;
    g_autofree char *ctest = jail_find_program(build->builder->jail, "ctest", error);
    g_autofree char *folder = binary_folder(build);
    g_autofree char *path = g_build_filename(build->folder, program, NULL);
    g_autofree char *name = g_regex_escape_string(json_get_text(test, "name"), -1);
    g_autofree char *only = g_strconcat("^", name, "$", NULL);
    const char *const command[] = {ctest, "--test-dir", folder, "--output-on-failure",
                                   "-R",  only,         NULL};
    return ctest && tests_execute(session,
                                  &(TestCommand){
                                      .name = json_get_text(test, "name"),
                                      .command = command,
                                      .program = json_get_flag(test, "returns") ? path : NULL,
                                      .passed = "^100% tests passed(?![\\s\\S]*did not run)",
                                      .quote_from = "^\\d+/\\d+ Test .*\\*\\*\\*",
                                  },
                                  error);
}

const TestRunner ctest_runner = {
    .advice = "The grader uses the starter's copy of the tests and of CMake's files. Run the tests "
              "in your build folder with: ctest --output-on-failure",
    .uses_starter_settings = TRUE,
    .place = place,
    .list = list,
    .compile = compile,
    .run = run,
};
