#include "grader/checks/count_run.h"

#include "grader/assets/assets.h"
#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/text.h"
#include "grader/checks/clean_run.h"
#include "grader/lab/keys.h"
#include "grader/rubric/document.h"
#include "grader/rubric/sections.h"

enum { SLOWDOWN = 10, OWN_MEMORY = 256 << 20, LARGEST_REPORT = 1024, QUOTED_LINES = 8 };

#define REPORTED 213
#define REPORT "count-report"

/* The program's name and environment lie on its stack, so they must not hold the host's paths. */
static const char start_script[] =
    "function=$1 stack=$2 home=$HOME; exec 9<\"$3\"; shift 3; unset PWD OLDPWD SHLVL LD_PRELOAD; "
    "HOME=.. TMPDIR=.. PATH=/usr/bin:/bin VALGRIND_LAUNCHER=/usr/bin/valgrind "
    "exec \"$0\" --tool=perfgrade --command-line-only=yes --quiet --vgdb=no --fair-sched=yes "
    "--log-file=../count-log --report=\"$home/" REPORT "\" ${function:+\"--function=$function\"} "
    "${PERFGRADE_REGION:+--region=$PERFGRADE_REGION} "
    "--main-stacksize=$stack /proc/self/fd/9 \"$@\"";

static gboolean check_host(const Jail *jail, GError **error)
{
    g_autofree char *valgrind = jail_find_program(jail, "valgrind", error);
    g_autofree char *flags = host_cpu_flags();
    if (!valgrind || strstr(flags, " avx2 "))
        return valgrind != NULL;
    fault(error, FAULT_HOST, "Counting needs an x86-64 host with AVX2");
    return fault_hint(error, "Grade on one, or name one under `target` in the rubric.");
}

char *count_find_simulator(Jail *jail, GError **error)
{
    g_autofree char *path = g_build_filename(jail->tools, "simulator", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_autofree char *source = jail_private_path(jail, "simulator");
    g_autofree char *search = g_strconcat("PATH=", jail->search_path, NULL);
    JobSpec spec = {.policy = JOB_STAFF,
                    .command = (const char *const[]){"/bin/sh", "-c", asset_simulator_sh, "sh",
                                                     path, G_STRINGIFY(REPORTED), NULL},
                    .environment = (const char *const[]){search, NULL},
                    .directory = jail->tools,
                    .input = source,
                    .processes = TRUE,
                    .limits = build_spec_defaults.limits};
    if (!check_host(jail, error) ||
        !files_write(source, asset_simulator_inc, strlen(asset_simulator_inc), error))
        return NULL;
    double *account = g_steal_pointer(&jail->account); /* this time is not the student's */
    g_autoptr(Job) job = job_run(jail, &spec, error);
    jail->account = account;
    if (!job || job_succeeded(job))
        return job ? g_steal_pointer(&path) : NULL;
    g_autofree char *excerpt = text_excerpt(job->err, "error", QUOTED_LINES);
    fault(error, FAULT_HOST, "The simulator could not be compiled\n%s", excerpt);
    fault_hint(error, "It needs valgrind's headers and libraries. Install them with: sudo apt-get "
                      "install valgrind build-essential");
    return NULL;
}

/* -march=native would make the code depend on the host. */
static const BuildSpec *build_for_simulator(Project *project, const BuildSpec *spec)
{
    Project *starter = project->lab->starter;
    g_autoptr(json_t) document = document_from_node(spec->node, NULL);
    g_autofree char *settings = json_dumps(document, 0);
    key_of_sources(project);
    key_of_sources(starter);
    return project->tunes_for_cpu || starter->tunes_for_cpu || strstr(settings, "native")
               ? clean_build_for_valgrind(project, spec)
               : spec;
}

static json_t *read_report(const Run *run)
{
    const SandboxReport *end = &run->job->report;
    g_auto(Descriptor) fd = end->end == SANDBOX_EXITED && end->code == REPORTED
                                ? files_open_beneath(run->folder, REPORT)
                                : -1;
    g_autoptr(GBytes) text = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    return text && g_bytes_get_size(text) < LARGEST_REPORT ? json_from_bytes(text) : NULL;
}

/* Otherwise the simulator may have counted another part than the supervisor guarded. */
static gboolean check_marks(const Run *run, const json_t *report, GError **error)
{
    const RegionReport *region = &run->job->report.region;
    return (json_get_number(report, "files") == region->files &&
            json_get_number(report, "marks") == 2.0 * region->calls) ||
           run_fail(run,
                    (Failure){.cause = CAUSE_NOT_COUNTED,
                              .detail = "stopped itself other than through perfgrade.h"},
                    error);
}

static gboolean check_end(Run *run, const json_t *report, GError **error)
{
    if (!report && run->job->report.end != SANDBOX_EXITED)
        return run_check_end(run, error);
    const char *refusal = report ? json_get_text(report, "refusal") : "stopped the simulator";
    if (*refusal)
        return run_fail(
            run, (Failure){.cause = CAUSE_NOT_COUNTED, .detail = refusal, .is_transient = !report},
            error);
    run->job->report.code = (guint8)json_get_number(report, "status");
    return run_check_end(run, error);
}

json_t *count_run(Project *project, const Workload *workload, const char *function,
                  gboolean checks_output, GError **error)
{
    g_autofree char *simulator = count_find_simulator(project->lab->jail, error);
    if (!simulator)
        return NULL;
    g_autofree char *stack = g_strdup_printf("%" G_GUINT64_FORMAT, workload->limits.stack);
    const char *const under[] = {"sh",  "-c", start_script, simulator, function ? function : "",
                                 stack, NULL};
    Workload simulated = *workload;
    simulated.under = under;
    simulated.build = build_for_simulator(project, workload->build);
    simulated.limits.seconds *= project->role ? SLOWDOWN * SLOWDOWN : SLOWDOWN;
    simulated.limits.memory += OWN_MEMORY + workload->limits.memory / 16;
    g_autoptr(Run) run = project_run(project, &simulated, error);
    if (!run)
        return NULL;
    run->context.workload = workload;
    g_autoptr(json_t) report = read_report(run);
    return check_end(run, report, error) && (function || check_marks(run, report, error)) &&
                   (!checks_output || lab_judge(project->lab, run, error))
               ? g_steal_pointer(&report)
               : NULL;
}
