/* A run without findings. The tool's report decides: right programs exit with 1, and harnesses
 * exit with 0 after a failure. */
#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/checks/check.h"
#include "grader/rubric/sections.h"

enum { QUOTED_LINES = 12 };

typedef enum { ASAN, UBSAN, VALGRIND } Tool;

typedef struct {
    const Workload *workload;
    Tool tool;
} CleanSettings;

static const char *const tool_keys[] = {"asan", "ubsan", "valgrind", NULL};

#define SANITIZER_FINDING "(ERROR: \\w+Sanitizer|: runtime error: )"

static const struct {
    const char *name;
    const char *flag;
    const char *trace; /* what the flag leaves in a binary */
    const char *finding;
    const char *first_line;
} tools[] = {
    [ASAN] = {"AddressSanitizer", "-fsanitize=address", "__asan_init", SANITIZER_FINDING,
              SANITIZER_FINDING},
    [UBSAN] = {"UndefinedBehaviorSanitizer", "-fsanitize=undefined", "ubsan", SANITIZER_FINDING,
               SANITIZER_FINDING},
    [VALGRIND] = {"valgrind", NULL, NULL, "(ERROR SUMMARY: [1-9]|Process terminating)",
                  "^==\\d+== \\S.*\\n==\\d+== +at 0x"},
};

static gboolean read_tool(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                          GError **error)
{
    return read_choice(node, tool_keys, target, error);
}

static gboolean check_instrumented(const Build *build, Tool tool, GError **error)
{
    g_autoptr(GBytes) binary = tools[tool].trace ? files_map(build->artifact, NULL) : NULL;
    LineReader all = binary ? text_lines(binary) : (LineReader){0};
    if (!binary ||
        memmem(all.at, (size_t)(all.end - all.at), tools[tool].trace, strlen(tools[tool].trace)))
        return TRUE;
    fault(error, FAULT_STUDENT, "The %s build does not use %s", build->spec->name,
          tools[tool].name);
    return fault_hint(error, "Compile and link with %s.", tools[tool].flag);
}

static gboolean report_finding(const Run *run, const Build *build, Tool tool, GError **error)
{
    g_autofree char *excerpt = text_excerpt(run->job->err, tools[tool].first_line, QUOTED_LINES);
    g_autofree char *shown = build_shorten_paths(build, excerpt);
    run_fail(run,
             (Failure){.cause = CAUSE_TOOL_FINDING,
                       .subject = tools[tool].name,
                       .quote = shown,
                       .is_transient = job_may_be_disturbed(run->job)},
             error);
    return text_has_match(run->job->err, "(Unrecognised instruction)") &&
           fault_hint(error, "valgrind does not know an instruction of this program. Build without "
                             "-march=native.");
}

static gboolean judge_report(const Run *run, const Build *build, Tool tool, GError **error)
{
    const Job *job = run->job;
    if (text_has_match(job->err, tools[tool].finding))
        return report_finding(run, build, tool, error);
    if (job->report.end != SANDBOX_EXITED)
        return run_check_end(run, error);
    if (tool == VALGRIND
            ? text_has_match(job->err, "(ERROR SUMMARY: 0 )")
            : !text_has_match(
                  job->err,
                  "(Sanitizer has encountered a fatal error|ASan runtime does not come first)"))
        return TRUE;
    fault(error, FAULT_HOST, "%s gave up before it could report", tools[tool].name);
    return fault_hint(
        error,
        "Run the solution under it on this host. valgrind before 3.20 needs -gdwarf-4 from clang.");
}

static gboolean run_cleanly(Project *project, const void *data, GError **error)
{
    const CleanSettings *settings = data;
    static const char *const memcheck[] = {"valgrind", "--leak-check=full", "--vgdb=no", NULL};
    /* The environment outranks options that a program compiles in. */
    static const char *const options[] = {"ASAN_OPTIONS=detect_leaks=1:log_path=stderr",
                                          "UBSAN_OPTIONS=print_stacktrace=1:log_path=stderr", NULL};
    g_auto(GStrv) environment = words_join(options, settings->workload->env);
    Workload workload = *settings->workload;
    workload.env = (Words)environment;
    workload.processes = TRUE; /* for the symbolizer */
    if (settings->tool == VALGRIND && !workload.under)
        workload.under = memcheck;
    const Build *build = project_build(project, workload.build, error);
    g_autoptr(Run) run = build && check_instrumented(build, settings->tool, error)
                             ? project_run(project, &workload, error)
                             : NULL;
    return run && judge_report(run, build, settings->tool, error);
}

static json_t *measure(Project *submission, const void *settings, GError **error)
{
    return run_cleanly(submission, settings, error) ||
                   project_confirm(submission->lab->solution, run_cleanly, settings, error)
               ? json_object()
               : NULL;
}

static void score(const void *settings, const json_t *evidence G_GNUC_UNUSED, Verdict *verdict)
{
    verdict_set(verdict, 1, "%s found nothing",
                tools[((const CleanSettings *)settings)->tool].name);
}

static gboolean prepare(Lab *lab, const void *settings, GError **error)
{
    return !lab->solution || run_cleanly(lab->solution, settings, error) ||
           project_blame(lab->solution, error);
}

const CheckKind clean_check = {
    .schema =
        {
            .key = "clean",
            .fields =
                (const Field[]){
                    FIELD(CleanSettings, workload, read_workload_name, REQUIRED),
                    FIELD(CleanSettings, tool, read_tool, REQUIRED),
                    {0},
                },
            .size = sizeof(CleanSettings),
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
    .cost = COST_RUNNING,
    .ignores_output = TRUE,
    .prepare = prepare,
};
