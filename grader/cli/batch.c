#include "grader/batch/batch.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/cli/cli.h"

static SourceOptions source;
static char *gradebook;
static char *assignment;
static char *from;
static char **redo;
static gboolean on_slurm;

static int run(const Call *call, GError **error)
{
    BatchRequest request = {.export = call->arguments[1],
                            .folder = call->output,
                            .from = from,
                            .gradebook = gradebook,
                            .assignment = assignment,
                            .redo = (Words)redo,
                            .on_slurm = on_slurm,
                            .sbatch_options = (Words)call->arguments + 2};
    if (request.sbatch_options[0] && strcmp(request.sbatch_options[0], "--") == 0)
        request.sbatch_options++;
    if (request.sbatch_options[0] && !on_slurm)
        return fault(error, FAULT_STAFF,
                     "Arguments after RUBRIC and EXPORT are for sbatch, and need --slurm");
    g_autoptr(Rubric) rubric = check_load_rubric(call->arguments[0], error);
    if (!rubric || !cli_require_path(request.export, "export", error) ||
        !cli_read_source(&source, rubric, &request.on, &request.source, error))
        return EXIT_USAGE;
    g_autoptr(GString) remarks = g_string_new("");
    BatchSummary summary = {.remarks = remarks};
    if (!batch_grade(rubric, &request, &summary, error))
        return EXIT_HOST;
    g_autofree char *printable = text_printable(remarks->str, remarks->len, G_MAXSIZE);
    printf("Graded %u students, of whom %u are provisional; measured %u submissions anew.\nSee "
           "%s/index.html and grades.csv%s.\n%s",
           summary.students, summary.provisional, summary.measured, call->output,
           gradebook ? ", and import gradebook.csv into Canvas" : "", printable);
    if (summary.errors > 0)
        printf("%u met an error that is not theirs. Fix its cause, which index.html gives, and run "
               "this again.\n",
               summary.errors);
    return summary.errors > 0 ? EXIT_HOST : EXIT_DONE;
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
            {"redo", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &redo,
             "Measure this student again; may be repeated", "STUDENT"},
            {"slurm", 0, 0, G_OPTION_ARG_NONE, &on_slurm, "Run as a Slurm job array", NULL},
            {0},
        },
    .output_help = "The folder for the grades, which a later run resumes from",
    .run = run,
};
