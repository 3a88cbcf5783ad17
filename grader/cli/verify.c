#include "grader/authoring/verify.h"

#include "grader/cli/cli.h"
#include "grader/measure/measure.h"

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric =
        check_load_rubric(call->arguments[0] ? call->arguments[0] : ".", error);
    g_autoptr(json_t) proof = rubric ? verify_lab(rubric, error) : NULL;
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
