#include "grader/authoring/bundle.h"

#include "grader/base/progress.h"
#include "grader/cli/cli.h"
#include "grader/workload/mpi.h"

static int run(const Call *call, GError **error)
{
    g_autoptr(Rubric) rubric = check_load_rubric(call->arguments[0], error);
    g_autoptr(Lab) lab = rubric ? lab_open(rubric, &(LabOptions){.own_code = TRUE}, error) : NULL;
    if (!lab || !bundle_write(lab, call->output, PACK_ZIP, error))
        return EXIT_HOST;
    progress_clear();
    printf("Wrote %s. Upload it as the assignment's autograder. It holds the solution, so keep it "
           "from students.\n",
           call->output);
    const Workload *with_ranks = mpi_first_workload(rubric);
    if (with_ranks && !rubric->target.ssh)
        printf("Workload %s has `ranks`, which cannot run on Gradescope itself. Set up a target "
               "machine with `perfgrade target`, and bundle again before you upload.\n",
               with_ranks->name);
    for (guint i = 0; !with_ranks && !rubric->target.ssh && i < rubric->workloads->len; i++) {
        const Workload *workload = rubric->workloads->pdata[i];
        if (workload->cores > 1) {
            printf("Workload %s needs %u cores: give the assignment's container that many CPUs.\n",
                   workload->name, workload->cores);
            break;
        }
    }
    return EXIT_DONE;
}

const Command bundle_command = {
    .name = "bundle",
    .arguments = "RUBRIC -o ZIP",
    .summary = "Write the autograder that Gradescope takes.",
    .least_arguments = 1,
    .most_arguments = 1,
    .output_help = "The zip file",
    .run = run,
};
