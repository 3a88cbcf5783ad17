#include "grader/checks/check.h"
#include "grader/rubric/sections.h"

typedef struct {
    const Workload **workload;
} OutputSettings;

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const OutputSettings *settings = data;
    json_int_t count = 0;
    for (; settings->workload[count]; count++) {
        g_autoptr(Run) run = project_run(submission, settings->workload[count], error);
        if (!run || !lab_judge(submission->lab, run, error))
            return NULL;
    }
    return json_pack("{sI}", "workloads", count);
}

static void score(const void *settings G_GNUC_UNUSED, const json_t *evidence, Verdict *verdict)
{
    double count = json_get_number(evidence, "workloads");
    if (count > 1)
        verdict_set(verdict, 1, "The output is right on all %.0f workloads", count);
    else
        verdict_set(verdict, 1, "The output is right");
}

const CheckKind output_check = {
    .schema =
        {
            .key = "output",
            .fields =
                (const Field[]){FIELD(OutputSettings, workload, read_workload_names, REQUIRED),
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
