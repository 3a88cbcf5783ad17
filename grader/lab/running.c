/* The part of lab.h that runs workloads and judges them. */
#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/lab/keys.h"
#include "grader/workload/difference.h"
#include "grader/workload/judge.h"
#include "grader/workload/placeholders.h"

#include <math.h>

Run *project_new_run(Project *project, const Workload *workload, RunMode mode,
                     const cpu_set_t *cpus, GError **error)
{
    RunContext context = lab_context(project->lab, workload);
    const Build *build = project_build(project, workload->build, error);
    const Inputs *inputs = build ? lab_inputs(project->lab, workload, error) : NULL;
    Run *run = inputs ? run_new(&context, inputs->folder, build, mode, cpus, error) : NULL;
    if (run && project->role)
        run->job->account = NULL;
    return run;
}

/* Any process can read a command line in /proc, so nobody else's code may run beside a secret one.
 * A timing has the machine to itself already. Returns whether the caller must share it again. */
static gboolean keep_secret(Lab *lab, const Workload *workload, Words words)
{
    gboolean locks = lab->scheduler.use == MACHINE_SHARED &&
                     (placeholders_use_seed(words) || (workload->hidden && words_count(words) > 0));
    if (locks)
        scheduler_lock(&lab->scheduler, MACHINE_ALONE);
    return locks;
}

Run *project_run(Project *project, const Workload *workload, GError **error)
{
    Lab *lab = project->lab;
    if (!host_has_cores(workload->cores, error) || !project_build(project, workload->build, error))
        return NULL;
    cpu_set_t cpus = host_pick_cores(workload->cores);
    g_auto(GStrv) words = words_join(workload->args, workload->under);
    gboolean is_alone = keep_secret(lab, workload, (Words)words);
    g_autoptr(Run) run = project_new_run(project, workload, RUN_UNTIMED, &cpus, error);
    progress_show("Running the %s", project->role ? project->role : "submission");
    gboolean has_ended = run && job_continue(run->job, INFINITY, error);
    if (is_alone)
        scheduler_lock(&lab->scheduler, MACHINE_SHARED);
    return has_ended ? g_steal_pointer(&run) : NULL;
}

static GPtrArray *outputs_of_reference(Lab *lab, const Workload *workload, GError **error)
{
    Project *reference = lab->solution ? lab->solution : lab->starter;
    g_autoptr(Run) run = project_run(reference, workload, error);
    GPtrArray *outputs = run && run_check_end(run, error) ? judge_collect(run, error) : NULL;
    if (!outputs)
        project_blame(reference, error);
    return outputs;
}

static GPtrArray *make_expected(Lab *lab, const Workload *workload, GError **error)
{
    const OutputRules *rules = &workload->compare;
    const char *stated = workload->expect.standard_output;
    g_autoptr(GPtrArray) outputs = NULL;
    if (stated && words_count(rules->from) == 1) {
        outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_ptr_array_add(outputs, NULL);
    } else if (!(outputs = outputs_of_reference(lab, workload, error))) {
        return NULL;
    }
    gboolean compares_something = !rules->keep;
    for (guint i = 0; i < outputs->len; i++) {
        if (stated && strcmp(rules->from[i], "stdout") == 0) {
            g_bytes_unref(outputs->pdata[i]);
            outputs->pdata[i] = g_bytes_new(stated, strlen(stated));
        }
        compares_something |= difference_keeps_any_line(rules, outputs->pdata[i]);
    }
    if (compares_something)
        return g_steal_pointer(&outputs);
    node_fault(workload->node, error,
               "`keep` matches no line of the expected output, so an empty output would pass");
    return NULL;
}

static GPtrArray *find_expected(Lab *lab, const Workload *workload, GError **error)
{
    size_t count = words_count(workload->compare.from);
    if (workload->expect.folder) {
        g_autofree char *given = g_strdup_printf("%s/%u", workload->expect.folder, workload->cores);
        return judge_read_outputs(given, count, error);
    }
    const Inputs *inputs = lab_inputs(lab, workload, error);
    if (!inputs)
        return NULL;
    g_autofree char *key = lab->store ? key_of_expected(lab, workload, inputs) : NULL;
    g_autofree char *stored = store_find(lab->store, STORE_EXPECTED, key);
    if (stored)
        return judge_read_outputs(stored, count, error);
    g_autoptr(GPtrArray) outputs = make_expected(lab, workload, error);
    g_autofree char *folder = jail_private_path(lab->jail, "entry");
    if (outputs && key && project_is_intact(lab->starter, NULL) &&
        judge_write_outputs(folder, outputs, NULL))
        g_free(store_add(lab->store, STORE_EXPECTED, key, folder, NULL));
    files_remove(folder);
    return g_steal_pointer(&outputs);
}

gboolean lab_expected(Lab *lab, const Workload *workload, const GPtrArray **expected,
                      GError **error)
{
    g_autofree char *name = g_strdup_printf("%u %s", workload->cores, workload->name);
    GPtrArray *outputs = g_hash_table_lookup(lab->expected, name);
    if (!outputs && judge_needs_expected(workload)) {
        if (!(outputs = find_expected(lab, workload, error)))
            return FALSE;
        g_hash_table_insert(lab->expected, g_steal_pointer(&name), outputs);
    }
    *expected = outputs;
    return TRUE;
}

static gboolean ends_well(Project *project, const void *workload, GError **error)
{
    g_autoptr(Run) run = project_run(project, workload, error);
    return run && run_check_end(run, error);
}

/* A checker that breaks on an output, and accepts the reference's, has found that output wrong. */
static gboolean confirm_checker(Lab *lab, const Run *run, const GPtrArray *expected, GError **error)
{
    const Workload *workload = run->context.workload;
    g_autoptr(GPtrArray) made = expected ? NULL : make_expected(lab, workload, NULL);
    if ((!expected && !made) || !judge_outputs(run, expected ? expected : made, expected, NULL))
        return FALSE;
    g_clear_error(error);
    return run_fail(run,
                    (Failure){.cause = CAUSE_WRONG_OUTPUT,
                              .subject = "output",
                              .detail = "is wrong, or not in the form that the lab asks for",
                              .is_transient = TRUE},
                    error);
}

gboolean lab_judge_outputs(Lab *lab, const Run *run, const GPtrArray *actual,
                           const GPtrArray *expected, GError **error)
{
    const Workload *workload = run->context.workload;
    gboolean is_alone = keep_secret(lab, workload, workload->compare.checker);
    gboolean is_right = judge_outputs(run, actual, expected, error);
    if (is_alone)
        scheduler_lock(&lab->scheduler, MACHINE_SHARED);
    return is_right || (error && fault_kind(*error) == FAULT_STAFF &&
                        confirm_checker(lab, run, expected, error));
}

gboolean lab_judge(Lab *lab, const Run *run, GError **error)
{
    const Workload *workload = run->context.workload;
    const GPtrArray *expected = NULL;
    /* First, so that a limit that the reference cannot meet either is not held against a student.
     */
    if (!lab_expected(lab, workload, &expected, error))
        return FALSE;
    if (!run_check_end(run, error)) {
        gboolean reference_ran = expected && !workload->expect.standard_output;
        return (!reference_ran || (error && fault_is_transient(*error))) &&
               project_confirm(lab->solution, ends_well, workload, error);
    }
    g_autoptr(GPtrArray) actual = judge_collect(run, error);
    return actual && lab_judge_outputs(lab, run, actual, expected, error);
}
