#include "grader/authoring/handout.h"

#include "grader/base/progress.h"
#include "grader/cli/cli.h"

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric = check_load_rubric(call->arguments[0], error);
    if (!rubric || !handout_write(rubric, call->output, error))
        return EXIT_HOST;
    progress_clear();
    printf("Wrote %s. Give students all of it, with its folder " HANDOUT_FOLDER ".\n",
           call->output);
    return EXIT_DONE;
}

const Command handout_command = {
    .name = "handout",
    .arguments = "RUBRIC -o DIR",
    .summary = "Write the students' starter, with a public rubric for `perfgrade check`.",
    .least_arguments = 1,
    .most_arguments = 1,
    .output_help = "The new folder",
    .run = run,
};
