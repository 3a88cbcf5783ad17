#include "grader/cli/cli.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/report/html.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const Format result_formats[] = {
    {"text", report_text},
    {"json", report_result_json},
    {"gradescope", report_gradescope},
    {"html", html_result_page},
    {0},
};

const Format finding_formats[] = {{"text", report_findings}, {"json", report_json}, {0}};

static char *format_names(const Format *formats)
{
    GString *names = g_string_new("");
    for (; formats && formats->name; formats++)
        g_string_append_printf(names, "%s%s", names->len ? "|" : "", formats->name);
    return g_string_free(names, FALSE);
}

/* Without --format, the name given to -o decides. */
static gboolean choose_format(Call *call, const char *name, GError **error)
{
    const char *extension = call->output ? strrchr(call->output, '.') : NULL;
    const char *wanted = name || !extension ? name : extension + 1;
    call->format = call->command->formats;
    for (const Format *format = call->format; wanted && format && format->name; format++) {
        if (g_ascii_strcasecmp(format->name, wanted) == 0) {
            call->format = format;
            return TRUE;
        }
    }
    g_autofree char *names = format_names(call->command->formats);
    return !name || fault(error, FAULT_STAFF, "--format is one of %s, not `%s`", names, name);
}

/* Found now, this does not cost a grading's result. */
static gboolean check_output(const Call *call, GError **error)
{
    if (call->command->output_help)
        return call->output ||
               fault(error, FAULT_STAFF, "-o is needed: %s", call->command->output_help);
    g_autofree char *folder = call->output ? g_path_get_dirname(call->output) : NULL;
    if (!folder)
        return TRUE;
    if (g_file_test(call->output, G_FILE_TEST_IS_DIR))
        return fault(error, FAULT_STAFF, "-o names a file, and %s is a folder", call->output);
    for (char **argument = call->arguments; *argument; argument++) {
        g_autofree char *input = files_real_path(*argument);
        g_autofree char *output = files_real_path(call->output);
        if (strcmp(input, output) == 0)
            return fault(error, FAULT_STAFF, "-o would overwrite %s", *argument);
    }
    return access(call->output, W_OK) == 0 || access(folder, W_OK) == 0 ||
           fault(error, FAULT_STAFF, "Cannot write %s: %s", call->output, g_strerror(errno));
}

static gboolean parse(Call *call, char **argv, GError **error)
{
    const Command *command = call->command;
    g_autofree char *format = NULL;
    g_autofree char *formats = format_names(command->formats);
    const GOptionEntry format_options[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "The report's format", formats}, {0}};
    const GOptionEntry output_options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &call->output,
         command->output_help ? command->output_help : "Write the report to this file", "PATH"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (command->formats)
        g_option_context_add_main_entries(context, format_options, NULL);
    if (command->formats || command->output_help)
        g_option_context_add_main_entries(context, output_options, NULL);

    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &words, &cause))
        return fault(error, FAULT_STAFF, "%s", cause->message);
    call->arguments = g_strdupv(words + (g_strcmp0(words[1], "--") == 0 ? 2 : 1));
    guint count = g_strv_length(call->arguments);
    if (count < command->least_arguments || count > command->most_arguments)
        return fault(error, FAULT_STAFF, "Usage: perfgrade %s %s", command->name,
                     command->arguments);
    return choose_format(call, format, error) && check_output(call, error);
}

static int print_error(const GError *error)
{
    static const int codes[] = {
        [FAULT_STUDENT] = EXIT_SHORT, [FAULT_STAFF] = EXIT_USAGE, [FAULT_HOST] = EXIT_HOST};
    g_autofree char *text = g_strjoin("\n", error->message, fault_get_hint(error), NULL);
    g_autofree char *printable = text_printable(text, strlen(text), G_MAXSIZE);
    progress_clear();
    fprintf(stderr, "perfgrade: %s\n", printable);
    return codes[fault_kind(error)];
}

int cli_run(const Command *command, char **argv)
{
    g_autofree char *name = g_strconcat("perfgrade ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GError) error = NULL;
    Call call = {.command = command};
    int code = EXIT_USAGE;
    if (parse(&call, argv, &error))
        code = command->run(&call, &error);
    else
        fault_hint(&error, "See `%s --help`.", name);
    g_strfreev(call.arguments);
    g_free(call.output);
    return error ? print_error(error) : code;
}

gboolean cli_emit(const Call *call, const void *subject, GError **error)
{
    gboolean to_stdout = !call->output || strcmp(call->output, "-") == 0;
    const char *no_colour = g_getenv("NO_COLOR");
    gboolean colour = to_stdout && isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                      g_strcmp0(g_getenv("TERM"), "dumb");
    g_autoptr(GString) out = g_string_new("");
    call->format->render(out, subject, colour);
    progress_clear();
    if (to_stdout)
        return files_write_all(STDOUT_FILENO, out->str, out->len) ||
               fault_errno(error, "write", "the report");
    /* Replacing the file must not befall a device such as /dev/null. */
    if (!g_file_test(call->output, G_FILE_TEST_EXISTS) ||
        (g_file_test(call->output, G_FILE_TEST_IS_REGULAR) &&
         !g_file_test(call->output, G_FILE_TEST_IS_SYMLINK)))
        return files_save(call->output, out, SAVE_DURABLY, error);
    g_auto(Descriptor) fd = open(call->output, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return (fd >= 0 && files_write_all(fd, out->str, out->len)) ||
           fault_errno(error, "write", call->output);
}

int cli_emit_findings(const Call *call, const json_t *subject, GError **error)
{
    if (!cli_emit(call, subject, error))
        return EXIT_HOST;
    JSON_EACH (finding, json_object_get(subject, "findings")) {
        if (json_is(finding, "status", "short"))
            return EXIT_SHORT;
    }
    return EXIT_DONE;
}

gboolean cli_require_path(const char *path, const char *what, GError **error)
{
    if (access(path, R_OK) != 0)
        return fault(error, FAULT_STAFF, "Cannot read the %s %s: %s", what, path,
                     g_strerror(errno));
    return g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) ||
           fault(error, FAULT_STAFF, "The %s %s is neither a file nor a folder", what, path);
}

gboolean cli_require_file(const char *path, const char *what, GError **error)
{
    if (access(path, R_OK) != 0)
        return fault(error, FAULT_STUDENT, "Cannot read the %s %s: %s", what, path,
                     g_strerror(errno));
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fault(error, FAULT_STUDENT, "The %s %s is not a regular file", what, path);
}

gboolean cli_read_source(const SourceOptions *options, const Rubric *rubric, const char **on,
                         Submission *submission, GError **error)
{
    *on = options->on ? options->on : rubric->target.ssh;
    *on = g_strcmp0(*on, "here") == 0 ? NULL : *on;
    submission->revision = options->revision;
    return !options->before || text_parse_time(options->before, &submission->before) ||
           fault(error, FAULT_STAFF,
                 "--before takes a time such as '2025-03-01 23:59' or 2025-03-01T23:59:00-08:00, "
                 "not `%s`",
                 options->before);
}
