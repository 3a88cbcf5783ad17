#include "grader/batch/batch.h"

#include "grader/base/fault.h"
#include "grader/cli/cli.h"

static SourceOptions source;
static char *gradebook;
static char *assignment;
static char *from;
static gboolean on_slurm;

static int run(const Call *call, GError **error)
{
    BatchRequest request = {call->arguments[1], call->output, gradebook,
                            assignment,         on_slurm,     (Words)call->arguments + 2,
                            {.guarded = TRUE},  from};
    if (request.sbatch_options[0] && strcmp(request.sbatch_options[0], "--") == 0)
        request.sbatch_options++;
    if (request.sbatch_options[0] && !on_slurm)
        return fault(error, FAULT_STAFF,
                     "Arguments after RUBRIC and EXPORT are for sbatch, and need --slurm");
    g_autoptr(Rubric) rubric = grade_load_rubric(call->arguments[0], error);
    if (!rubric || !cli_require_path(request.export, "export", error) ||
        !cli_read_source(&source, rubric, &request.request, error))
        return EXIT_USAGE;
    g_autoptr(json_t) counts = batch_grade(rubric, &request, error);
    if (!counts)
        return EXIT_HOST;
    double errors = json_get_number(counts, "errors");
    printf("Graded %.0f students, of whom %.0f are provisional; measured %.0f submissions "
           "anew.\nSee %s/index.html and grades.csv%s.\n",
           json_get_number(counts, "students"), json_get_number(counts, "provisional"),
           json_get_number(counts, "measured"), call->output,
           gradebook ? ", and import gradebook.csv into Canvas" : "");
    if (errors > 0)
        printf("%.0f met an error that is not theirs. Fix its cause, which index.html gives, and "
               "run this again.\n",
               errors);
    return errors > 0 ? EXIT_HOST : EXIT_DONE;
}

const Command batch_command = {
    .name = "batch",
    .arguments = "RUBRIC EXPORT -o DIR [--slurm [-- SBATCH_OPTION...]]",
    .summary = "Grade a class, or grade it again.\nEXPORT is from Gradescope, Canvas or Moodle, or "
               "is a folder with one entry a student.",
    .least_arguments = 2,
    .most_arguments = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            SOURCE_OPTIONS(source),
            {"gradebook", 0, 0, G_OPTION_ARG_FILENAME, &gradebook,
             "Fill in this Canvas gradebook, as DIR/gradebook.csv", "CSV"},
            {"assignment", 0, 0, G_OPTION_ARG_FILENAME, &assignment,
             "The gradebook's column, if it has several", "NAME"},
            {"from", 0, 0, G_OPTION_ARG_STRING, &from,
             "What EXPORT is: gradescope, canvas, moodle or folder", "KIND"},
            {"slurm", 0, 0, G_OPTION_ARG_NONE, &on_slurm, "Run as a Slurm job array", NULL},
            {0},
        },
    .output_help = "The folder for the grades, which a later run resumes from",
    .run = run,
};
