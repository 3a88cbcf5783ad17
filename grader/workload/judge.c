#include "grader/workload/judge.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/workload/elements.h"

enum { QUOTED_LINES = 8 };

GPtrArray *judge_collect(const Run *run, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (Words source = run->context.workload->compare.from; *source; source++) {
        GBytes *output = run_output(run, *source, error);
        if (!output)
            return NULL;
        g_ptr_array_add(outputs, output);
    }
    return g_steal_pointer(&outputs);
}

gboolean judge_needs_expected(const Workload *workload)
{
    const OutputRules *rules = &workload->compare;
    for (Words word = rules->checker; word && *word; word++) {
        if (strstr(*word, "{expected}"))
            return TRUE;
    }
    return !rules->checker && !rules->patterns_only;
}

static gboolean report_wrong(const Run *run, const char *source, const char *summary,
                             const char *quote, GError **error)
{
    g_autofree char *subject = g_strconcat("output", source ? " in " : NULL, source, NULL);
    return run_fail(
        run,
        (Failure){
            .cause = CAUSE_WRONG_OUTPUT, .subject = subject, .detail = summary, .quote = quote},
        error);
}

static char *save(const char *folder, const char *name, const GPtrArray *outputs, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    gsize size = 0;
    const void *bytes = outputs ? g_bytes_get_data(outputs->pdata[0], &size) : NULL;
    return files_write(path, bytes, size, error) ? g_steal_pointer(&path) : NULL;
}

Job *judge_run_checker(const RunContext *context, const char *inputs, const GPtrArray *actual,
                       const GPtrArray *expected, GError **error)
{
    g_autofree char *folder = jail_private_path(context->jail, "checker");
    g_autofree char *actual_file = save(folder, "output", actual, error);
    g_autofree char *expected_file = actual_file ? save(folder, "expected", expected, error) : NULL;
    const char *const files[] = {"{inputs}",   inputs,        "{output}", actual_file,
                                 "{expected}", expected_file, NULL};
    Job *job = expected_file
                   ? staff_run(context, context->workload->compare.checker, files, folder, error)
                   : NULL;
    files_remove(folder);
    return job;
}

/* Status 1 is also how scripts crash, so a verdict must come with a reason and no complaint. */
static gboolean ask_checker(const Run *run, const GPtrArray *actual, const GPtrArray *expected,
                            GError **error)
{
    g_autoptr(Job) job = judge_run_checker(&run->context, run->inputs, actual, expected, error);
    if (!job || job_succeeded(job))
        return job != NULL;
    if (job->report.end != SANDBOX_EXITED || job->report.code != 1 ||
        g_bytes_get_size(job->out) == 0 || g_bytes_get_size(job->err) > 0)
        return staff_explain(&run->context, "checker", job, error);
    g_autofree char *excerpt = text_excerpt(job->out, "\\A", QUOTED_LINES);
    g_autoptr(GRegex) folder = g_regex_new("\\S*/private/checker-[-0-9a-f]+/", 0, 0, NULL);
    g_autofree char *reason = g_regex_replace_literal(folder, excerpt, -1, 0, "", 0, NULL);
    return report_wrong(run, NULL, "is wrong", reason, error);
}

gboolean judge_outputs(const Run *run, const GPtrArray *actual, const GPtrArray *expected,
                       GError **error)
{
    const OutputRules *rules = &run->context.workload->compare;
    g_autoptr(Difference) in_patterns = difference_in_patterns(rules, actual);
    if (in_patterns)
        return report_wrong(run, NULL, in_patterns->summary, in_patterns->quote, error);
    if (rules->checker)
        return ask_checker(run, actual, expected, error);
    for (guint i = 0; !rules->patterns_only && i < actual->len; i++) {
        const Workload *workload = run->context.workload;
        g_autofree char *misfit =
            rules->type
                ? elements_misfit(rules, workload->calls, g_bytes_get_size(expected->pdata[i]))
                : NULL;
        if (misfit)
            return node_fault(workload->node, error, "the expected %s %s", rules->from[i], misfit);
        g_autoptr(Difference) difference =
            rules->type
                ? elements_compare(rules, workload->calls, actual->pdata[i], expected->pdata[i])
                : difference_in_lines(rules, actual->pdata[i], expected->pdata[i]);
        const char *source = strcmp(rules->from[i], "stdout") == 0 ? NULL : rules->from[i];
        if (difference)
            return report_wrong(run, source, difference->summary, difference->quote, error);
    }
    return TRUE;
}

GPtrArray *judge_read_outputs(const char *folder, size_t count, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("%s/%zu", folder, i);
        GBytes *output = files_map(path, error);
        if (!output)
            return NULL;
        g_ptr_array_add(outputs, output);
    }
    return g_steal_pointer(&outputs);
}

gboolean judge_write_outputs(const char *folder, const GPtrArray *outputs, GError **error)
{
    for (guint i = 0; i < outputs->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%u", folder, i);
        if (!files_write(path, g_bytes_get_data(outputs->pdata[i], NULL),
                         g_bytes_get_size(outputs->pdata[i]), error))
            return FALSE;
    }
    return TRUE;
}
