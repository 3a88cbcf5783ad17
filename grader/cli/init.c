#include "grader/authoring/init.h"

#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/cli/cli.h"

static char *ready_lab;
static char *destination;

static int copy_ready_lab(const Call *call, GError **error)
{
    const char *lab = destination ? destination : call->arguments[0];
    lab = lab ? lab : ready_lab;
    if (!init_from_ready_lab(ready_lab, lab, error))
        return EXIT_USAGE;
    g_autofree char *quoted = text_shell_word(lab);
    printf("Copied the lab to %s.\nIts solution is public, as all of perfgrade is: change the task "
           "before you "
           "grade with it.\nNext: perfgrade verify %s\n",
           lab, quoted);
    return EXIT_DONE;
}

static int run(const Call *call, GError **error)
{
    if (ready_lab)
        return copy_ready_lab(call, error);
    const char *path = call->arguments[0] ? call->arguments[0] : ".";
    if (!cli_require_path(path, "project", error))
        return EXIT_USAGE;
    /* Beside the project, not in it: students get the project, and must not get the secret. */
    g_autofree char *real = files_real_path(path);
    g_autofree char *starter = g_build_filename(real, "starter", NULL);
    gboolean is_lab = g_file_test(starter, G_FILE_TEST_IS_DIR);
    g_autofree char *lab =
        destination ? g_strdup(destination) : g_strconcat(real, is_lab ? "" : "-lab", NULL);
    g_autoptr(GString) notes = g_string_new("");
    if (!init_from_project(is_lab ? starter : real, lab, notes, error))
        return EXIT_USAGE;
    progress_clear();
    g_autofree char *quoted = text_shell_word(lab);
    printf("Wrote %s/rubric.yaml and its secret. Students get only starter/.\n%sNext: say what to "
           "run, add a solution, and run: perfgrade verify %s\n",
           lab, notes->str, quoted);
    return EXIT_DONE;
}

const Command init_command = {
    .name = "init",
    .arguments = "[PROJECT]",
    .summary = "Start a lab from a project, a library or a script, or from a ready lab.",
    .most_arguments = 1,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &destination,
             "The lab's folder (default: PROJECT-lab)", "DIR"},
            {"lab", 0, 0, G_OPTION_ARG_FILENAME, &ready_lab,
             "Copy this ready lab, such as rust-samply", "NAME"},
            {0},
        },
    .run = run,
};
