#include "grader/measure/prepare.h"

#include "grader/base/host.h"
#include "grader/measure/target.h"

GArray *prepare_list_runs(const Check *check)
{
    const CheckKind *kind = check_kind_of(check);
    const GArray *counts = kind->core_counts ? kind->core_counts(check->kind.settings) : NULL;
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Workload));
    for (guint i = 0; i < check->workloads->len; i++) {
        Workload workload = *(const Workload *)check->workloads->pdata[i];
        for (guint count = 0; count < (counts ? counts->len : 1); count++) {
            workload.cores = counts ? g_array_index(counts, unsigned, count) : workload.cores;
            g_array_append_val(runs, workload);
        }
    }
    return runs;
}

static gboolean prepare_check(Lab *lab, const Check *check, gboolean runs_here, GError **error)
{
    const CheckKind *kind = check_kind_of(check);
    g_autoptr(GArray) runs = prepare_list_runs(check);
    for (guint i = 0; i < runs->len; i++) {
        const Workload *workload = &g_array_index(runs, Workload, i);
        const GPtrArray *expected = NULL;
        runs_here &= workload->cores <= host_cores();
        if (!lab_inputs(lab, workload, error) ||
            (runs_here && !kind->ignores_output && !lab_expected(lab, workload, &expected, error)))
            return FALSE;
    }
    if (runs->len > 0 && !runs_here)
        return TRUE;
    for (guint i = 0; lab->solution && i < check->builds->len; i++) {
        if (!project_build(lab->solution, check->builds->pdata[i], error))
            return FALSE;
    }
    return !kind->prepare || kind->prepare(lab, check->kind.settings, error);
}

gboolean prepare_lab(Lab *lab, GError **error)
{
    gboolean runs_here = !lab->options.on && target_check_host(&lab->rubric->target, NULL);
    for (guint i = 0; i < lab->rubric->checks->len; i++) {
        if (!prepare_check(lab, lab->rubric->checks->pdata[i], runs_here, error))
            return FALSE;
    }
    return TRUE;
}
