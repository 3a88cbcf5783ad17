#include "grader/workload/run.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/base/text.h"
#include "grader/workload/mpi.h"
#include "grader/workload/placeholders.h"
#include "grader/workload/refusal.h"
#include "grader/workload/region.h"
#include "grader/workload/reproduce.h"

#include <locale.h>

enum { QUOTED_LINES = 8 };

static GStrv command_of(const Run *run, const Build *build, GError **error)
{
    const Workload *workload = run->context.workload;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    if (workload->ranks && !mpi_add_launcher(command, run, error))
        return NULL;
    if (workload->under) {
        g_autofree char *tool = jail_find_program(run->context.jail, workload->under[0], error);
        if (!tool)
            return NULL;
        g_strv_builder_add(command, tool);
        g_strv_builder_addv(command, (const char **)workload->under + 1);
    }
    g_auto(GStrv) arguments = placeholders_fill(workload->args, workload, run->context.seed, NULL);
    g_strv_builder_add(command, build->artifact);
    g_strv_builder_addv(command, (const char **)arguments);
    return g_strv_builder_end(command);
}

static GStrv environment_of(const Run *run)
{
    const RunContext *context = &run->context;
    static const char *const defaults[] = {"OMP_NUM_THREADS={cores}", "RAYON_NUM_THREADS={cores}",

                                           NULL};
    g_auto(GStrv) for_ranks = context->workload->ranks ? mpi_environment(run) : NULL;
    g_auto(GStrv) usual = words_join(defaults, (Words)for_ranks);
    g_auto(GStrv) settings = words_join((Words)usual, context->workload->env);
    return placeholders_fill((Words)settings, context->workload, context->seed, NULL);
}

static gboolean check_locale(GStrv environment, GError **error)
{
    for (char **setting = environment; *setting; setting++) {
        if (!g_str_has_prefix(*setting, "LANG=") && !g_str_has_prefix(*setting, "LC_"))
            continue;
        const char *name = strchr(*setting, '=') + 1;
        locale_t locale = newlocale(LC_ALL_MASK, name, NULL);
        if (!locale) {
            fault(error, FAULT_HOST, "The locale %s is not installed on this host", name);
            return fault_hint(error, "Install it with: sudo apt-get install locales-all");
        }
        freelocale(locale);
    }
    return TRUE;
}

/* A build's folder has the sources in lab/, and beside them cargo's target/ or CMake's cmake/. */
static char *usual_place(const Build *build)
{
    const char *place = files_relative_to(build->folder, build->artifact);
    const char *in_sources = files_relative_to("lab", place);
    const char *in_cmake = files_relative_to("cmake", place);
    const char *dir = strcmp(build->spec->dir, ".") == 0 ? "" : build->spec->dir;
    return in_sources ? g_strdup(in_sources)
                      : g_build_filename(dir, in_cmake ? "build" : place, in_cmake, NULL);
}

gboolean run_program_names(GBytes *program, const char *name)
{
    gsize size = 0;
    const void *bytes = g_bytes_get_data(program, &size);
    g_autoptr(GString) whole = g_string_new_len("", 1);
    g_string_append(whole, name);
    return bytes && memmem(bytes, size, whole->str, whole->len + 1);
}

/* NULL for a program with ASan, whose runtime refuses to start after another library. */
static char *bring_cores_library(const Build *build)
{
    g_autoptr(GBytes) program = files_map(build->artifact, NULL);
    if (!program || run_program_names(program, "__asan_init"))
        return NULL;
    g_autofree char *installed = host_installed_path("libexec/perfgrade/perfgrade-cores.so");
    g_autofree char *library = g_build_filename(build->job_folder->path, "cores.so", NULL);
    gboolean is_there =
        g_file_test(library, G_FILE_TEST_EXISTS) || files_share(installed, library, NULL);
    return is_there ? g_steal_pointer(&library) : NULL;
}

/* With a region, the inputs stay with the supervisor until the start. */
static gboolean fill_folder(Run *run, GError **error)
{
    if (run->context.workload->timed != TIMED_REGION)
        return files_copy_tree(run->inputs, run->work, FILES_FOLLOW_LINKS, error);
    run->region_outputs = jail_private_path(run->context.jail, "outputs");
    return (g_mkdir_with_parents(run->work, 0755) == 0 ||
            fault_errno(error, "create", run->work)) &&
           files_make_private_folder(run->region_outputs, error);
}

Run *run_new(const RunContext *context, const char *inputs, const Build *build, RunMode mode,
             const cpu_set_t *cpus, GError **error)
{
    const Workload *workload = context->workload;
    g_autoptr(Run) run = g_new0(Run, 1);
    run->context = *context;
    run->inputs = inputs;
    run->artifact = g_strdup(build->artifact);
    run->may_fork = workload->processes;
    run->program = usual_place(build);
    run->folder = g_strdup_printf("%s/run-%08x", build->job_folder->path, g_random_int());
    run->work = g_build_filename(run->folder, "work", NULL);
    g_auto(GStrv) command = command_of(run, build, error);
    if (!command || !fill_folder(run, error) ||
        !job_folder_hand_over(build->job_folder, run->folder, error))
        return NULL;
    g_auto(GStrv) environment = environment_of(run);
    if (!check_locale(environment, error))
        return NULL;
    g_autofree char *input = workload->standard_input
                                 ? g_build_filename(run->work, workload->standard_input, NULL)
                                 : NULL;
    g_autofree char *cores_library = bring_cores_library(build);
    JobSpec spec = {
        .policy = mode == RUN_TIMED ? JOB_RUN : JOB_DIAGNOSE,
        .job_folder = build->job_folder,
        .command = (Words)command,
        .environment = (Words)environment,
        .writable = run->folder,
        .directory = run->work,
        .input = input,
        .processes = workload->processes,
        .ranks = workload->ranks > 0,
        .cores_library = cores_library,
        .cpus = cpus,
        .calls = run->region_outputs ? workload->calls : 0,
        .region_inputs = inputs,
        .region_outputs = run->region_outputs,
        .limits = workload->limits,
    };
    /* The inputs are not the student's doing. */
    spec.limits.disk += files_disk_use(run->region_outputs ? inputs : run->folder);
    run->job = job_new(context->jail, &spec, error);
    if (!run->job)
        return NULL;
    run->job->limits = workload->limits;
    return g_steal_pointer(&run);
}

void run_free(Run *run)
{
    g_clear_pointer(&run->job, job_free);
    files_remove(run->folder);
    if (run->region_outputs)
        files_remove(run->region_outputs);
    g_free(run->region_outputs);
    g_free(run->folder);
    g_free(run->work);
    g_free(run->program);
    g_free(run->artifact);
    g_free(run);
}

static gboolean lacks_an_input(const Run *run)
{
    g_autoptr(GPtrArray) files = files_list(run->inputs);
    for (guint i = 0; i < files->len; i++) {
        if (!files_is_beneath(run->work, files->pdata[i]))
            return TRUE;
    }
    return FALSE;
}

gboolean run_fail(const Run *run, Failure failure, GError **error)
{
    const Workload *workload = run->context.workload;
    g_auto(GStrv) arguments = placeholders_fill(workload->args, workload, run->context.seed, NULL);
    g_autofree char *joined = g_strjoinv(" ", arguments);
    failure.workload = workload->name;
    g_autofree char *command = reproduce_command(run);
    /* In the quote, which a hidden workload does not show: the program chooses what is refused. */
    g_autofree char *refusal = refusal_describe(run);
    g_autofree char *quote =
        refusal
            ? g_strjoin("\n", refusal, failure.quote && *failure.quote ? failure.quote : NULL, NULL)
            : NULL;
    failure.quote = quote ? quote : failure.quote;
    failure.arguments = joined;
    failure.command = command;
    failure.hidden = workload->hidden;
    failure.is_transient |= !run->region_outputs && lacks_an_input(run);
    return fault_of_student(error, &failure);
}

static Cause cause_of(SandboxEnd end)
{
    switch (end) {
    case SANDBOX_OVER_TIME: return CAUSE_OVER_TIME;
    case SANDBOX_OVER_MEMORY: return CAUSE_OVER_MEMORY;
    case SANDBOX_OVER_OUTPUT: return CAUSE_OVER_OUTPUT;
    case SANDBOX_OVER_DISK: return CAUSE_OVER_DISK;
    case SANDBOX_OVER_PROCESSES: return CAUSE_OVER_PROCESSES;
    default: return CAUSE_CRASH;
    }
}

gboolean run_check_end(const Run *run, GError **error)
{
    const Workload *workload = run->context.workload;
    const SandboxReport *report = &run->job->report;
    if (report->end == SANDBOX_BROKE_REGION ||
        (report->end == SANDBOX_EXITED && workload->expect.statuses[report->code]))
        return region_check_calls(run, error);
    if (workload->ranks && mpi_explain_end(run, error))
        return FALSE;
    Cause cause = cause_of(report->end);
    g_autofree char *end = job_describe_end(run->job);
    g_autofree char *excerpt =
        cause == CAUSE_CRASH ? text_excerpt(run->job->err, "panicked at|ERROR: ", QUOTED_LINES)
                             : NULL;
    /* Nobody sees how its children ended. */
    gboolean is_transient =
        job_may_be_disturbed(run->job) || (cause == CAUSE_CRASH && workload->processes);
    return run_fail(
        run,
        (Failure){.cause = cause, .detail = end, .quote = excerpt, .is_transient = is_transient},
        error);
}

GBytes *run_output(const Run *run, const char *source, GError **error)
{
    if (strcmp(source, "stdout") == 0)
        return g_bytes_ref(run->job->out);
    if (strcmp(source, "stderr") == 0)
        return g_bytes_ref(run->job->err);
    if (run->region_outputs)
        return region_output(run, source, error);
    /* From the folder above, since the program may have put a link in the place of its own. */
    g_autofree char *relative = g_build_filename("work", source, NULL);
    g_auto(Descriptor) fd = files_open_beneath(run->folder, relative);
    if (fd >= 0)
        return files_map_descriptor(fd, error);
    run_fail(run, (Failure){.cause = CAUSE_NO_OUTPUT_FILE, .subject = source, .is_transient = TRUE},
             error);
    return NULL;
}
