#include "grader/checks/clean_reach.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/checks/work_files.h"
#include "grader/intake/lookup.h"

#define IN_CODE(words) \
    "(?://.*|/\\*[\\s\\S]*?\\*/|\"(?:\\\\.|[^\"\\\\\\n])*\"|'(?:\\\\.|[^'\\\\\\n])')" \
    "(*SKIP)(*F)|(" words ")"

static const struct {
    const char *sanitizer; /* as -fsanitize= has it */
    const char *trace;     /* what that leaves in a binary */
    const char *switch_off;
    const char *awareness; /* lets a program act differently under the tool */
} tools[] = {
    [TOOL_ASAN] = {"address", "(__asan_init)",
                   IN_CODE("no_sanitize_address|no_address_safety_analysis|"
                           "no_sanitize_*(?=\\s*\\([^)]*(?:address|all))|disable_sanitizer_\\w+|"
                           "__lsan_(?:disable|ignore_object|do_leak_check)"),
                   IN_CODE("__SANITIZE_ADDRESS__|\\baddress_sanitizer\\b|\\bASAN_\\w*POISON\\w+|"
                           "\\b__(?:asan|lsan|sanitizer)_\\w+|getenv(?=\\s*\\(\\s*\"\\w+SAN_OPT)")},
    [TOOL_UBSAN] = {"undefined", "(ubsan)",
                    IN_CODE("no_sanitize_undefined|disable_sanitizer_\\w+|"
                            "no_sanitize_*(?=\\s*\\((?!\\s*\"(?:address|thread|memory|unsigned[\\w-"
                            "]+)\"\\s*\\)))"),
                    IN_CODE("undefined_behavior_sanitizer|\\b__(?:ubsan|sanitizer)_\\w+|"
                            "getenv(?=\\s*\\(\\s*\"\\w+SAN_OPT)")},
    [TOOL_VALGRIND] = {NULL, NULL,
                       IN_CODE("VALGRIND_(?:DISABLE_\\w*ERROR_REPORTING\\w*|CLO_CHANGE)"),
                       IN_CODE("RUNNING_ON_VALGRIND|"
                               "getenv(?=\\s*\\(\\s*\"(?:LD_PRELOAD|VALGRIND))")},
    [TOOL_TSAN] = {"thread", "(__tsan_init)",
                   IN_CODE("no_sanitize_thread|no_sanitize_*(?=\\s*\\([^)]*(?:thread|all))|"
                           "disable_sanitizer_\\w+|__tsan_ignore_\\w+|"
                           "Annotate(?:Ignore|Benign)\\w+|ANNOTATE_(?:IGNORE|BENIGN)\\w+"),
                   IN_CODE(
                       "__SANITIZE_THREAD__|\\bthread_sanitizer\\b|\\b__(?:tsan|sanitizer)_\\w+|"
                       "AnnotateHappens\\w+|ANNOTATE_HAPPENS\\w+|RunningOnValgrind|"
                       "getenv(?=\\s*\\(\\s*\"(?:\\w+SAN_OPT|OMP_TOOL))")},
};

/* The tool needs processes, which the lab's other runs may not allow. */
static const char new_process[] = IN_CODE("\\b(?:v?fork|exec[lv]p?e?)(?=\\s*\\()");
static const char process_symbol[] = "(fork|exec[lv]p?e?)[\\x00@]";

/* The instructions that begin a client request to valgrind on x86-64 and AArch64. */
static const char client_request[] =
    "(\\x48\\xc1\\xc7\\x03\\x48\\xc1\\xc7\\x0d\\x48\\xc1\\xc7\\x3d|"
    "\\x8c\\x0d\\xcc\\x93\\x8c\\x35\\xcc\\x93)";

static char *find_in_file(const char *path, const char *pattern)
{
    g_autoptr(GBytes) content = files_map(path, NULL);
    return content ? text_capture(content, pattern) : NULL;
}

static gboolean file_has(const char *path, const char *pattern)
{
    g_autofree char *found = find_in_file(path, pattern);
    return found != NULL;
}

static gboolean switched_off(Tool tool, char *detail, GError **error)
{
    fault_of_student(error, &(Failure){.cause = CAUSE_TOOL_SWITCHED_OFF,
                                       .subject = clean_tool_name(tool),
                                       .detail = detail});
    g_free(detail);
    return FALSE;
}

gboolean clean_check_linked(const Build *build, Tool tool, GError **error)
{
    if (!tools[tool].trace || file_has(build->artifact, tools[tool].trace))
        return TRUE;
    fault(error, FAULT_STUDENT, "The %s build does not use %s", build->spec->name,
          clean_tool_name(tool));
    return fault_hint(error, "Compile and link with -fsanitize=%s.", tools[tool].sanitizer);
}

/* "FILE uses WORD", unless the lab's own copy of the file matches too. */
static char *find_in_sources(const Lab *lab, const Build *build, const char *pattern,
                             gboolean *is_starters_file)
{
    g_autoptr(GPtrArray) files = lookup_matches(build->project, source_globs);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *path = g_build_filename(build->project, file, NULL);
        g_autofree char *word = strstr(file, "CMakeFiles/") ? NULL : find_in_file(path, pattern);
        if (!word)
            continue;
        const Project *solution = lab->solution ? lab->solution : lab->starter;
        g_autofree char *given = g_build_filename(lab->starter->tree, build->spec->dir, file, NULL);
        g_autofree char *solved = g_build_filename(solution->tree, build->spec->dir, file, NULL);
        if (file_has(given, pattern) || file_has(solved, pattern))
            continue;
        *is_starters_file = g_file_test(given, G_FILE_TEST_EXISTS);
        return g_strdup_printf("%s uses %.60s", file, word);
    }
    return NULL;
}

/* Ways in which the binary escapes the tool, each as a key, whose value is whether it is certain.
 */
static json_t *find_in_binary(const Lab *lab, const Build *build, Tool tool, GError **error)
{
    g_autoptr(json_t) reply = work_inspect(build, error);
    if (!reply)
        return NULL;
    json_t *gaps = json_object();
    if (tool == TOOL_VALGRIND) {
        if (!json_get_flag(reply, "dynamic"))
            json_object_set_new(gaps, "the program is not dynamically linked", json_true());
        if (file_has(build->artifact, client_request))
            json_object_set_new(gaps, "the program sends requests to valgrind", json_false());
        return gaps;
    }
    g_autoptr(json_t) work = work_files(lab, build, reply);
    JSON_EACH (unit, work) {
        g_autofree char *gap = g_strdup_printf("%s is compiled without -fsanitize=%s",
                                               json_get_text(unit, "file"), tools[tool].sanitizer);
        if (json_is_false(json_object_get(unit, tools[tool].sanitizer)))
            json_object_set_new(gaps, gap, json_true());
    }
    JSON_EACH (hook, json_object_get(reply, "hooks")) {
        const char *name = json_as_text(hook);
        g_autofree char *gap =
            g_strdup_printf("the program uses %.*s", (int)strcspn(name, "@"), name);
        /* Stricter options and a poisoned arena are honest. */
        json_object_set_new(gaps, gap,
                            json_boolean(!strstr(name, "_options") && !strstr(name, "poison")));
    }
    return gaps;
}

static gboolean check_binary(Lab *lab, const Build *build, Tool tool, char **doubt, GError **error)
{
    g_autoptr(json_t) gaps = find_in_binary(lab, build, tool, error);
    const Build *reference =
        json_object_size(gaps)
            ? project_build(lab->solution ? lab->solution : lab->starter, build->spec, NULL)
            : NULL;
    g_autoptr(json_t) allowed = reference ? find_in_binary(lab, reference, tool, NULL) : NULL;
    const char *gap;
    json_t *is_certain;
    json_object_foreach (gaps, gap, is_certain) {
        /* A starter's flags may be what the student has to put right. */
        if (json_object_get(allowed, gap) && (lab->solution || !strstr(gap, "-fsanitize")))
            continue;
        if (json_is_true(is_certain))
            return switched_off(tool, g_strdup(gap), error);
        *doubt = *doubt ? *doubt : g_strdup(gap);
    }
    return gaps != NULL;
}

gboolean clean_check_reach(Project *project, const CleanSettings *settings, char **doubt,
                           GError **error)
{
    Lab *lab = project->lab;
    Tool tool = settings->tool;
    const Build *build = project_build(project, settings->workload->build, error);
    if (!build)
        return FALSE;
    /* Any other file may be a library's. */
    gboolean is_starters_file = FALSE;
    *doubt = find_in_sources(lab, build, tools[tool].switch_off, &is_starters_file);
    if (is_starters_file)
        return switched_off(tool, g_steal_pointer(doubt), error);
    if (!*doubt)
        *doubt = find_in_sources(lab, build, tools[tool].awareness, &is_starters_file);
    if (!*doubt && !settings->workload->processes && file_has(build->artifact, process_symbol))
        *doubt = find_in_sources(lab, build, new_process, &is_starters_file);
    return check_binary(lab, build, tool, doubt, error);
}
