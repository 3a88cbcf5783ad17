#include "grader/batch/pool.h"
#include "grader/cli/cli.h"

static int run(const Call *call, GError **error)
{
    return slurm_work(call->arguments[0], (unsigned)g_ascii_strtoull(call->arguments[1], NULL, 10),
                      error)
               ? EXIT_DONE
               : EXIT_HOST;
}

const Command task_command = {
    .name = "task",
    .arguments = "MANIFEST NUMBER",
    .summary = "Do one member's share of `batch --slurm`.",
    .least_arguments = 2,
    .most_arguments = 2,
    .internal = TRUE,
    .run = run,
};
