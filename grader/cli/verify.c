#include "grader/authoring/verify.h"

#include "grader/cli/cli.h"
#include "grader/measure/grade.h"

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric =
        grade_load_rubric(call->arguments[0] ? call->arguments[0] : ".", error);
    g_autoptr(Lab) lab = rubric ? lab_new(rubric, error) : NULL;
    g_autoptr(json_t) proof = lab ? verify_lab(lab, error) : NULL;
    g_clear_pointer(&lab, lab_free);
    return proof ? cli_emit_findings(call, proof, error) : EXIT_HOST;
}

const Command verify_command = {
    .name = "verify",
    .arguments = "RUBRIC",
    .summary = "Prove a rubric before you release it.",
    .most_arguments = 1,
    .formats = finding_formats,
    .run = run,
};
