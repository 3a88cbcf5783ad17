#include "grader/checks/clean_run.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/checks/clean_races.h"

enum { QUOTED_LINES = 12, MOST_LOGS = 256, MOST_LOG_BYTES = 1 << 20, FINDING_STATUS = 199 };

#define LOG_PREFIX "tool-report"
#define UNKNOWN_INSTRUCTION "(Unrecognised instruction)"
#define SANITIZER_FINDING "(ERROR: \\w+Sanitizer|: runtime error: )"
#define RACE_FINDING "((?:WARNING|ERROR): ThreadSanitizer)"

/* The environment outranks options that a program compiles in, and the last option wins. HOME is
 * the run's folder, and $0 the status for a finding. */
static const char start_script[] =
    "log=\"$HOME/" LOG_PREFIX "\"; "
    "stop=\"halt_on_error=1:abort_on_error=0:exitcode=$0:log_path='$log'\"; "
    "export ASAN_OPTIONS=\"detect_leaks=1:$ASAN_OPTIONS:atexit=1:$stop\" "
    "UBSAN_OPTIONS=\"print_stacktrace=1:$UBSAN_OPTIONS:$stop\" "
    "TSAN_OPTIONS=\"atexit_sleep_ms=0:report_thread_leaks=0:report_signal_unsafe=0:"
    "$TSAN_OPTIONS:report_bugs=1:$stop\" "
    "VALGRIND_OPTS=\"$VALGRIND_OPTS --error-exitcode=$0 --exit-on-first-error=yes "
    "--log-file=%q{HOME}/" LOG_PREFIX ".%p\"; exec \"$@\"";

static const struct {
    const char *name;
    const char *finding;
    const char *first_line;
    const char *ending; /* what it writes last; may be NULL */
} tools[] = {
    [TOOL_ASAN] = {"AddressSanitizer", SANITIZER_FINDING, SANITIZER_FINDING,
                   "(AddressSanitizer exit stats)"},
    [TOOL_UBSAN] = {"UndefinedBehaviorSanitizer", SANITIZER_FINDING, SANITIZER_FINDING, NULL},
    [TOOL_VALGRIND] = {"valgrind",
                       "(ERROR SUMMARY: [1-9]|Process terminating|Exit program on first error)",
                       "^==\\d+== \\S.*\\n==\\d+== +at 0x", "(ERROR SUMMARY: 0 )"},
    [TOOL_TSAN] = {"ThreadSanitizer", RACE_FINDING, RACE_FINDING, NULL},
};

const char *clean_tool_name(Tool tool)
{
    return tools[tool].name;
}

/* There is one for each process. */
static GBytes *read_logs(const Run *run)
{
    GByteArray *all = g_byte_array_new();
    g_autoptr(GDir) folder = g_dir_open(run->folder, 0, NULL);
    const char *name = NULL;
    for (int count = 0; folder && count < MOST_LOGS && (name = g_dir_read_name(folder)); count++) {
        g_auto(Descriptor) fd =
            g_str_has_prefix(name, LOG_PREFIX) ? files_open_beneath(run->folder, name) : -1;
        g_autoptr(GBytes) log = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
        if (log)
            g_byte_array_append(all, g_bytes_get_data(log, NULL),
                                (guint)MIN(g_bytes_get_size(log), MOST_LOG_BYTES));
    }
    g_byte_array_append(all, (const guint8 *)"\n", 1);
    return g_byte_array_free_to_bytes(all);
}

static gboolean report_finding(const Run *run, const Build *build, Tool tool, GBytes *log,
                               GError **error)
{
    g_autofree char *excerpt = text_excerpt(log, tools[tool].first_line, QUOTED_LINES);
    g_autofree char *shown = build_shorten_paths(build, excerpt);
    run_fail(run,
             (Failure){.cause = CAUSE_TOOL_FINDING,
                       .subject = tools[tool].name,
                       .quote = shown,
                       .is_transient = job_may_be_disturbed(run->job)},
             error);
    return text_has_match(log, UNKNOWN_INSTRUCTION) &&
           fault_hint(error, "valgrind does not know an instruction of this program. Use AVX-512 "
                             "and other new instructions only under an #ifdef such as __AVX512F__, "
                             "with -march=native in place of flags that force them.");
}

static gboolean judge_report(const Run *run, const Build *build, Tool tool, GError **error)
{
    const Job *job = run->job;
    g_autoptr(GBytes) log = read_logs(run);
    if (text_has_match(log, tools[tool].finding))
        return report_finding(run, build, tool, log, error);
    /* gcc's UBSan writes to stderr when ASan is linked as well. */
    if (text_has_match(job->err, tools[tool].finding))
        return report_finding(run, build, tool, job->err, error);
    if (job->report.end != SANDBOX_EXITED)
        return run_check_end(run, error);
    gboolean gave_up =
        text_has_match(log, "(Sanitizer has encountered a fatal error|FATAL: ThreadSanitizer)");
    if (!gave_up && job->report.code == FINDING_STATUS &&
        !run->context.workload->expect.statuses[FINDING_STATUS])
        return report_finding(run, build, tool, log, error);
    return (!gave_up && (!tools[tool].ending || text_has_match(log, tools[tool].ending))) ||
           run_fail(run, (Failure){.cause = CAUSE_TOOL_UNFINISHED, .subject = tools[tool].name},
                    error);
}

const BuildSpec *clean_build_for_valgrind(Project *project, const BuildSpec *spec)
{
    g_autoptr(GList) built = g_hash_table_get_keys(project->builds);
    for (const GList *item = built; item; item = item->next) {
        const BuildSpec *other = item->data;
        if (other->cpu && other->node == spec->node)
            return other;
    }
    Rubric *rubric = (Rubric *)project->lab->rubric;
    BuildSpec *copy = schema_keep(rubric, g_memdup2(spec, sizeof *spec), g_free);
    copy->name = schema_keep(rubric, g_strconcat(spec->name, " (for valgrind)", NULL), g_free);
    copy->cpu = "haswell";
    return copy;
}

static gboolean met_unknown_instruction(const Run *run)
{
    g_autoptr(GBytes) log = read_logs(run);
    return text_has_match(log, UNKNOWN_INSTRUCTION);
}

Run *clean_run(Project *project, const CleanSettings *settings, GError **error)
{
    static const char *const memcheck[] = {"valgrind", "--leak-check=full", "--vgdb=no", NULL};
    Workload workload = *settings->workload;
    Words under = workload.under || settings->tool != TOOL_VALGRIND ? workload.under : memcheck;
    g_autofree char *tool = under ? jail_find_program(project->lab->jail, under[0], error) : NULL;
    if (under && !tool)
        return NULL;
    g_autofree char *status = g_strdup_printf("%d", FINDING_STATUS);
    g_auto(GStrv) command =
        words_join((const char *const[]){"sh", "-c", start_script, status, tool, NULL},
                   under ? under + 1 : NULL);
    const Build *build = project_build(project, workload.build, error);
    g_auto(GStrv) before = NULL;
    if (!build || (settings->tool == TOOL_TSAN && !(before = clean_races_prefix(build, error))))
        return NULL;
    g_auto(GStrv) whole = words_join((Words)before, (Words)command);
    workload.under = (Words)whole;
    workload.processes = TRUE; /* for the symbolizer and the leak check */
    g_autoptr(Run) run = project_run(project, &workload, error);
    if (run && settings->tool == TOOL_VALGRIND && met_unknown_instruction(run)) {
        workload.build = clean_build_for_valgrind(project, workload.build);
        g_autoptr(GError) failure = NULL;
        const Build *older = project_build(project, workload.build, &failure);
        if (older) {
            build = older;
            run_free(run);
            run = project_run(project, &workload, error);
        }
    }
    if (!run)
        return NULL;
    run->context.workload = settings->workload;
    return judge_report(run, build, settings->tool, error) ? g_steal_pointer(&run) : NULL;
}
