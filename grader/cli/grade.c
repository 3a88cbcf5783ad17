#include "grader/measure/grade.h"

#include "grader/cli/cli.h"
#include "grader/score/score.h"

static SourceOptions source;

static json_t *measure(const Rubric *rubric, const GradeRequest *request, GError **error)
{
    g_autoptr(Lab) lab = lab_new(rubric, error);
    return lab ? grade_measure(lab, request, error) : NULL;
}

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric = grade_load_rubric(call->arguments[0], error);
    GradeRequest request = {.submission.path = call->arguments[1]};
    if (!rubric || !cli_require_path(call->arguments[1], "submission", error) ||
        !cli_read_source(&source, rubric, &request, error))
        return EXIT_USAGE;
    g_autoptr(json_t) evidence = measure(rubric, &request, error);
    g_autoptr(json_t) result = evidence ? score_evidence(rubric, evidence) : NULL;
    return result && cli_emit(call, result, error) && !json_is(result, "status", "error")
               ? EXIT_DONE
               : EXIT_HOST;
}

const Command grade_command = {
    .name = "grade",
    .arguments = "RUBRIC SUBMISSION",
    .summary = "Grade one crate, archive, folder or git repository.",
    .least_arguments = 2,
    .most_arguments = 2,
    .options = (const GOptionEntry[]){SOURCE_OPTIONS(source), {0}},
    .formats = result_formats,
    .run = run,
};
