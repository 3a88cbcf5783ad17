/* A run without findings. The tool's report decides: right programs exit with 1, and harnesses
 * exit with 0 after a failure. */
#include "grader/base/fault.h"
#include "grader/checks/check.h"
#include "grader/checks/clean_reach.h"
#include "grader/rubric/sections.h"
#include "grader/workload/judge.h"

static const char *const tool_keys[] = {"asan", "ubsan", "valgrind", "tsan", NULL};

static gboolean read_tool(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                          GError **error)
{
    return read_choice(node, tool_keys, target, error);
}

static Run *run_tool(Project *project, const CleanSettings *settings, GError **error)
{
    const Build *build = project_build(project, settings->workload->build, error);
    return build && clean_check_linked(build, settings->tool, error)
               ? clean_run(project, settings, error)
               : NULL;
}

static gboolean runs_cleanly(Project *project, const void *settings, GError **error)
{
    g_autoptr(Run) run = run_tool(project, settings, error);
    return run != NULL;
}

static gboolean is_unfinished(const GError *error)
{
    const Failure *failure = error ? fault_get_failure(error) : NULL;
    return failure && failure->cause == CAUSE_TOOL_UNFINISHED;
}

/* A starter may have findings, and still shows whether the tool works on this host. */
static gboolean tool_finishes(Project *project, const void *settings, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return runs_cleanly(project, settings, &failure) || !is_unfinished(failure) ||
           fault_repeat(error, failure);
}

static gboolean output_is_right(Lab *lab, const Run *run, const GPtrArray *expected, GError **error)
{
    g_autoptr(GPtrArray) actual = run ? judge_collect(run, error) : NULL;
    return actual && lab_judge_outputs(lab, run, actual, expected, error);
}

static gboolean is_right_without_tool(Project *submission, const Workload *workload)
{
    const GPtrArray *all = submission->lab->rubric->workloads;
    for (guint i = 0; i < all->len; i++) {
        const Workload *other = all->pdata[i];
        g_auto(GStrv) ours = words_join(workload->args, NULL);
        g_auto(GStrv) theirs = words_join(other->args, NULL);
        gboolean is_alike = g_strv_equal((Words)ours, (Words)theirs) &&
                            strcmp(workload->build->dir, other->build->dir) == 0;
        g_autoptr(Run) run = is_alike ? project_run(submission, other, NULL) : NULL;
        g_autoptr(GError) wrong = NULL;
        if (run && lab_judge(submission->lab, run, &wrong))
            return TRUE;
    }
    return FALSE;
}

/* A program that skips its work is clean. Output that is merely wrong is for other checks, and
 * tells nothing unless the solution's is right under the tool. */
static gboolean check_work_done(Project *submission, const CleanSettings *settings, const Run *run,
                                char **doubt, GError **error)
{
    Lab *lab = submission->lab;
    const GPtrArray *expected = NULL;
    g_autoptr(GError) unknown = NULL;
    g_autoptr(GError) wrong = NULL;
    if (!lab->solution || !lab_expected(lab, settings->workload, &expected, &unknown) ||
        output_is_right(lab, run, expected, &wrong) || fault_kind(wrong) != FAULT_STUDENT)
        return TRUE;
    g_autoptr(Run) reference = clean_run(lab->solution, settings, &unknown);
    if (!output_is_right(lab, reference, expected, &unknown))
        return TRUE;
    if (g_bytes_get_size(run->job->out) == 0 && g_bytes_get_size(reference->job->out) > 0)
        return fault_of_student(
            error, &(Failure){.cause = CAUSE_TOOL_SWITCHED_OFF,
                              .subject = clean_tool_name(settings->tool),
                              .detail = "the program ended without printing its results"});
    if (!*doubt && is_right_without_tool(submission, settings->workload))
        *doubt = g_strdup("the output is wrong only under the tool");
    return TRUE;
}

static json_t *measure(Project *submission, const void *settings, GError **error)
{
    Lab *lab = submission->lab;
    g_autoptr(Run) run = run_tool(submission, settings, error);
    if (!run) {
        if (lab->solution)
            project_confirm(lab->solution, runs_cleanly, settings, error);
        else if (error && is_unfinished(*error))
            project_confirm(lab->starter, tool_finishes, settings, error);
        return NULL;
    }
    g_autofree char *doubt = NULL;
    return clean_check_reach(submission, settings, &doubt, error) &&
                   check_work_done(submission, settings, run, &doubt, error)
               ? json_pack("{so*}", "doubt", json_text(doubt))
               : NULL;
}

static void score(const void *settings, const json_t *evidence, Verdict *verdict)
{
    const char *tool = clean_tool_name(((const CleanSettings *)settings)->tool);
    const char *doubt = json_get_text(evidence, "doubt");
    if (!*doubt) {
        verdict_set(verdict, 1, "%s found nothing", tool);
        return;
    }
    verdict_set(verdict, 0, "%s found nothing, but %s, so a person will look at it", tool, doubt);
    verdict_hint(verdict, "The program must do the same work with and without the tool.");
    verdict->pending = TRUE;
}

static gboolean prepare(Lab *lab, const void *settings, GError **error)
{
    return !lab->solution || runs_cleanly(lab->solution, settings, error) ||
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
