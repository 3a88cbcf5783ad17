#include "grader/authoring/bundle.h"
#include "grader/cli/cli.h"

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric = check_load_rubric(call->arguments[0], error);
    g_autoptr(Lab) lab = rubric ? lab_open(rubric, &(LabOptions){.own_code = TRUE}, error) : NULL;
    g_autofree char *lines = lab ? bundle_set_up_target(lab, call->arguments[1], error) : NULL;
    if (!lines)
        return EXIT_HOST;
    printf("# The machine is ready. Add these lines to the rubric:\n%s", lines);
    return EXIT_DONE;
}

const Command target_command = {
    .name = "target",
    .arguments = "RUBRIC ADMIN@HOST",
    .summary = "Set up a fresh Debian or Ubuntu machine to time submissions on.\nADMIN is root, or "
               "an account that sudo asks for no password.",
    .least_arguments = 2,
    .most_arguments = 2,
    .run = run,
};
