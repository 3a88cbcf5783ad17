#include "grader/workload/staff.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/base/text.h"
#include "grader/workload/placeholders.h"

enum { QUOTED_LINES = 8 };

static const Limits limits = {.seconds = 600,
                              .memory = 16ULL << 30,
                              .processes = 4096,
                              .disk = 16ULL << 30,
                              .output = 1ULL << 30};

static gboolean resolve_program(const Rubric *rubric, char **program, GError **error)
{
    char *path = strchr(*program, '/') ? g_canonicalize_filename(*program, rubric->folder)
                                       : g_find_program_in_path(*program);
    if (!path)
        return jail_program_missing(*program, error);
    g_free(*program);
    *program = path;
    return TRUE;
}

Job *staff_run(const RunContext *context, Words command, Words more, const char *folder,
               GError **error)
{
    const Rubric *rubric = context->rubric;
    g_auto(GStrv) values = words_join(
        (const char *const[]){"{rubric}", rubric->folder, "{starter}", rubric->starter, NULL},
        more);
    g_auto(GStrv) filled =
        placeholders_fill(command, context->workload, context->seed, (Words)values);
    if (!resolve_program(rubric, &filled[0], error))
        return NULL;
    g_autofree char *tracer = host_installed_path("libexec/perfgrade/perfgrade-trace");
    g_autofree char *log = jail_private_path(context->jail, "trace");
    g_auto(GStrv) traced = words_join((const char *const[]){tracer, log, NULL}, (Words)filled);
    gint64 started = g_get_real_time();
    JobSpec spec = {
        .policy = JOB_STAFF,
        .command = (Words)traced,
        /* Python would otherwise write into the starter. */
        .environment = (const char *const[]){"PYTHONDONTWRITEBYTECODE=1", NULL},
        .writable = folder,
        .directory = folder,
        .limits = limits,
    };
    Job *job = job_run(context->jail, &spec, error);
    reads_add_trace(context->reads, log, started);
    files_remove(log);
    return job;
}

gboolean staff_explain(const RunContext *context, const char *key, const Job *job, GError **error)
{
    const Workload *workload = context->workload;
    g_autofree char *end = job_describe_end(job);
    g_autofree char *excerpt = text_excerpt(job->err, NULL, QUOTED_LINES);
    gboolean quote = *excerpt && !workload->hidden;
    node_fault(workload->node, error, "its `%s` %s%s%s", key, end, quote ? "\n" : "",
               quote ? excerpt : "");
    return fault_hint(error, "The course staff must fix this program.%s",
                      workload->hidden ? " To see what it printed, they can take `hidden` off."
                                       : "");
}

gboolean staff_generate(const RunContext *context, const char *folder, GError **error)
{
    const Workload *workload = context->workload;
    g_autofree char *start = g_build_filename(folder, workload->generate.dir, NULL);
    if (g_mkdir_with_parents(start, 0755) != 0)
        return fault_errno(error, "create", start);
    if (!workload->generate.run)
        return TRUE;
    g_autoptr(Job) job = staff_run(context, workload->generate.run, NULL, start, error);
    if (!job)
        return FALSE;
    if (!job_succeeded(job))
        return staff_explain(context, "generate", job, error);
    reads_add_tree(context->reads, folder); /* its links lead to files that it may not have read */
    g_autofree char *input = g_build_filename(folder, workload->standard_input, NULL);
    return g_file_test(input, G_FILE_TEST_EXISTS) ||
           node_fault(node_get(workload->node, "stdin"), error,
                      "`generate` left no such file in its folder");
}
