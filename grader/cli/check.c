#include "grader/cli/cli.h"
#include "grader/pipeline/grade.h"
#include "grader/pipeline/score.h"

static char *rubric_path;

static int run(const Call *call, GError **error)
{
    const char *path = call->arguments[0] ? call->arguments[0] : ".";
    g_autoptr(Rubric) rubric = grade_load_rubric(rubric_path ? rubric_path : ".", error);
    if (!rubric || !cli_require_path(path, "submission", error))
        return EXIT_USAGE;
    g_autoptr(Lab) lab = lab_new(rubric, error);
    g_autoptr(json_t) evidence =
        lab ? grade_measure(lab, &(GradeRequest){.submission = path, .own_code = TRUE}, error)
            : NULL;
    g_autoptr(json_t) result = evidence ? score_evidence(rubric, evidence) : NULL;
    if (!result || !cli_emit(call, result, error) || json_is(result, "status", "error"))
        return EXIT_HOST;
    return json_get_number(result, "score") < json_get_number(result, "max_score") ? EXIT_SHORT
                                                                                   : EXIT_DONE;
}

const Command check_command = {
    .name = "check",
    .arguments = "[PATH]",
    .summary = "Grade your own work before you hand it in.",
    .most_arguments = 1,
    .options =
        (const GOptionEntry[]){
            {"rubric", 0, 0, G_OPTION_ARG_FILENAME, &rubric_path, "The lab's rubric", "RUBRIC"},
            {0},
        },
    .formats = result_formats,
    .run = run,
};
