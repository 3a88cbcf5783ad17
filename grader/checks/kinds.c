#include "grader/checks/check.h"

extern const CheckKind debug_info_check, profile_check, writeup_check, output_check, speed_check,
    scaling_check, memory_check, metric_check, compiles_check, clean_check, files_check,
    manual_check, tests_check, source_check;

extern const CheckKind largest_check, class_best_check, count_check;

const Schema *const check_kinds[] = {
    &debug_info_check.schema,
    &profile_check.schema,
    &writeup_check.schema,
    &output_check.schema,
    &speed_check.schema,
    &scaling_check.schema,
    &memory_check.schema,
    &metric_check.schema,
    &compiles_check.schema,
    &clean_check.schema,
    &files_check.schema,
    &manual_check.schema,
    &largest_check.schema,
    &class_best_check.schema,
    &count_check.schema,
    &tests_check.schema,
    &source_check.schema,
    &grader_only_check.schema,
    NULL,
};

Rubric *check_load_rubric(const char *path, GError **error)
{
    g_autoptr(Rubric) rubric = rubric_load(path, (Vocabulary){build_systems, check_kinds}, error);
    for (guint i = 0; rubric && i < rubric->workloads->len; i++) {
        const Workload *workload = rubric->workloads->pdata[i];
        if (build_is_library(workload->build)) {
            node_fault(
                node_get(workload->node, "build"), error,
                "that build makes a library; give it a `bin`, `test`, `bench` or `example` to run");
            return NULL;
        }
    }
    return g_steal_pointer(&rubric);
}
