#include "grader/cli/cli.h"
#include "grader/profile/program.h"
#include "grader/profile/reading.h"
#include "grader/report/html.h"

enum { MOST_FUNCTIONS = 1000 };

static char *binary;

static json_t *read_confined(const char *path, GError **error)
{
    g_autoptr(Jail) jail = jail_new(error);
    if (!jail)
        return NULL;
    ReadingRequest request = {.path = path,
                              .name = path,
                              .program = binary ? program_file_name(binary) : NULL,
                              .binary = binary,
                              .most_functions = MOST_FUNCTIONS,
                              .runs_tools = TRUE};
    return reading_of_profile(jail, &request, error);
}

static int run(const Call *call, GError **error)
{
    const char *path = call->arguments[0];
    if (!cli_require_file(path, "profile", error) ||
        (binary && !cli_require_file(binary, "binary", error)))
        return EXIT_SHORT;
    g_autoptr(json_t) reading = read_confined(path, error);
    if (!reading)
        return EXIT_SHORT;
    json_t *summary = json_object_get(reading, "summary");
    json_object_set_new(summary, "file", json_text(path));
    if (!json_get_flag(reading, "named"))
        json_object_set_new(summary, "unnamed",
                            json_string(binary ? "The binary is stripped, or is not the one that "
                                                 "was profiled, so its functions are not named."
                                               : "This profile holds only addresses. Give the "
                                                 "program that was profiled with --binary."));
    return cli_emit(call, summary, error) ? EXIT_DONE : EXIT_HOST;
}

const Command profile_command = {
    .name = "profile",
    .arguments = "FILE",
    .summary = "Show the hot functions of a profile, or its flame graph.",
    .least_arguments = 1,
    .most_arguments = 1,
    .options =
        (const GOptionEntry[]){
            {"binary", 0, 0, G_OPTION_ARG_FILENAME, &binary,
             "The program that was profiled, for its functions' names", "ELF"},
            {0},
        },
    .formats =
        (const Format[]){
            {"text", report_profile}, {"json", report_json}, {"html", html_profile_page}, {0}},
    .run = run,
};
