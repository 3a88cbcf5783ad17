#include "grader/base/fault.h"
#include "grader/checks/shares.h"
#include "grader/rubric/sections.h"

typedef struct {
    const Workload **workload;
    gboolean each;
} OutputSettings;

static gboolean is_right(Project *submission, const Workload *workload, GError **error)
{
    g_autoptr(Run) run = project_run(submission, workload, error);
    return run && lab_judge(submission->lab, run, error);
}

/* NULL if the output is right. A failure that the host may have caused must repeat. */
static GError *try_case(Project *submission, const Workload *workload)
{
    GError *failure = NULL;
    if (!is_right(submission, workload, &failure) && fault_is_transient(failure)) {
        g_clear_error(&failure);
        is_right(submission, workload, &failure);
    }
    return failure;
}

static json_t *measure_each(Project *submission, const Workload **workloads, GError **error)
{
    g_autoptr(json_t) failed = json_array();
    g_autoptr(json_t) first = NULL;
    gboolean has_hung = FALSE;
    json_int_t count = 0;
    for (; workloads[count]; count++) {
        const Workload *workload = workloads[count];
        g_autoptr(GError) failure = try_case(submission, workload);
        if (!failure)
            continue;
        /* Where runs that hung used up the time for grading, the cases that passed still count. */
        if (fault_kind(failure) != FAULT_STUDENT &&
            !(has_hung && lab_seconds_left(submission->lab) <= 0)) {
            fault_repeat(error, failure);
            return NULL;
        }
        const Failure *facts = fault_get_failure(failure);
        has_hung |= facts && facts->cause == CAUSE_OVER_TIME;
        /* A student learns more from a case that is not hidden. */
        if (!first || (json_get_flag(first, "hidden") && facts && !facts->hidden)) {
            json_decref(first);
            first = fault_to_json(failure);
        }
        json_array_append_new(failed, json_text(workload->hidden ? "" : workload->name));
    }
    return json_pack("{sI sO sO*}", "workloads", count, "failed", failed, "first", first);
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const OutputSettings *settings = data;
    if (settings->each)
        return measure_each(submission, settings->workload, error);
    json_int_t count = 0;
    for (; settings->workload[count]; count++) {
        if (!is_right(submission, settings->workload[count], error))
            return NULL;
    }
    return json_pack("{sI}", "workloads", count);
}

static void score(const void *settings G_GNUC_UNUSED, const json_t *evidence, Verdict *verdict)
{
    double count = json_get_number(evidence, "workloads");
    g_autoptr(GError) first = NULL;
    if (fault_from_json(json_object_get(evidence, "first"), &first)) {
        verdict_set_fault(verdict, first);
        shares_score(verdict, "cases", count, json_object_get(evidence, "failed"));
    } else if (count > 1) {
        verdict_set(verdict, 1, "The output is right on all %.0f workloads", count);
    } else {
        verdict_set(verdict, 1, "The output is right");
    }
}

const CheckKind output_check = {
    .schema =
        {
            .key = "output",
            .fields =
                (const Field[]){FIELD(OutputSettings, workload, read_workload_names, REQUIRED),
                                FIELD(OutputSettings, each, read_flag, OPTIONAL),
                                {0}},
            .size = sizeof(OutputSettings),
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
    .cost = COST_RUNNING,
    .proves_output = TRUE,
    .shortcuts = SHORTCUT_ANSWERS,
};
