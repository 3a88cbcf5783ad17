#include "grader/cli/cli.h"

static SourceOptions source;

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric = check_load_rubric(call->arguments[0], error);
    MeasureRequest request = {.submission.path = call->arguments[1]};
    LabOptions options = {.submission = call->arguments[1]};
    if (!rubric || !cli_require_path(call->arguments[1], "submission", error) ||
        !cli_read_source(&source, rubric, &options.on, &request.submission, error))
        return EXIT_USAGE;
    g_autoptr(Lab) lab = lab_open(rubric, &options, error);
    if (!lab)
        return EXIT_HOST;
    scheduler_join(&lab->scheduler,
                   NULL); /* a home folder that cannot be written has no other gradings */
    g_autoptr(Evidence) evidence = evidence_new();
    measure_submission(lab, &request, evidence);
    g_clear_pointer(&lab, lab_free); /* a closed pipe may end this process while it prints */
    g_autoptr(Result) result = score_evidence(rubric, evidence, NULL);
    return cli_emit(call, result, error) && !result->has_error ? EXIT_DONE : EXIT_HOST;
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
