#include "grader/pipeline/grade.h"

#include "grader/cli/cli.h"
#include "grader/pipeline/score.h"

static json_t *measure(const Rubric *rubric, const char *submission, GError **error)
{
    g_autoptr(Lab) lab = lab_new(rubric, error);
    return lab ? grade_measure(lab, &(GradeRequest){.submission = submission}, error) : NULL;
}

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric = grade_load_rubric(call->arguments[0], error);
    if (!rubric || !cli_require_path(call->arguments[1], "submission", error))
        return EXIT_USAGE;
    g_autoptr(json_t) evidence = measure(rubric, call->arguments[1], error);
    g_autoptr(json_t) result = evidence ? score_evidence(rubric, evidence) : NULL;
    return result && cli_emit(call, result, error) && !json_is(result, "status", "error")
               ? EXIT_DONE
               : EXIT_HOST;
}

const Command grade_command = {
    .name = "grade",
    .arguments = "RUBRIC SUBMISSION",
    .summary = "Grade one crate, archive or folder.",
    .least_arguments = 2,
    .most_arguments = 2,
    .formats = result_formats,
    .run = run,
};
