#include "grader/platforms/gradescope.h"

#include "grader/cli/cli.h"

static char *root;
static gboolean prepare;

static int run(const Call *call G_GNUC_UNUSED, GError **error)
{
    const char *folder = root ? root : "/autograder";
    g_autofree char *source = g_build_filename(folder, "source", NULL);
    if (!cli_require_path(source, "autograder's folder", error))
        return EXIT_USAGE;
    return gradescope_run(folder, prepare ? runtime_prepare : runtime_grade, error) ? EXIT_DONE
                                                                                    : EXIT_HOST;
}

const Command gradescope_command = {
    .name = "gradescope",
    .arguments = "",
    .summary = "Grade as Gradescope's entry point.",
    .options =
        (const GOptionEntry[]){
            {"root", 0, 0, G_OPTION_ARG_FILENAME, &root,
             "The folder with source/ and submission/ (default: /autograder)", "DIR"},
            {"prepare", 0, 0, G_OPTION_ARG_NONE, &prepare,
             "Only do what is the same for every student, as setup.sh does", NULL},
            {0},
        },
    .run = run,
};
