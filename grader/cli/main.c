#include "grader/base/text.h"
#include "grader/cli/cli.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

extern const Command grade_command, check_command, batch_command, task_command, gradescope_command,
    init_command, verify_command, handout_command, bundle_command, target_command, serve_command,
    profile_command, compare_command, doctor_command;

static const Command *const commands[] = {
    &grade_command,   &check_command,   &batch_command,  &gradescope_command, &init_command,
    &verify_command,  &handout_command, &bundle_command, &target_command,     &profile_command,
    &compare_command, &doctor_command,  &serve_command,  &task_command,
};

static void print_usage(FILE *stream)
{
    fputs("Usage: perfgrade COMMAND [ARGUMENT]...\nGrades performance labs, with student code in a "
          "sandbox.\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *summary = commands[i]->summary;
        if (!commands[i]->internal)
            fprintf(stream, "  %-11s %.*s\n", commands[i]->name, (int)strcspn(summary, "\n"),
                    summary);
    }
    fputs("\n`perfgrade COMMAND --help` shows a command's arguments.\n", stream);
}

static int run_command(char **argv)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[0], commands[i]->name) == 0)
            return cli_run(commands[i], argv);
        names[i] = commands[i]->name;
    }
    const char *nearest = text_nearest(argv[0], names);
    g_printerr("perfgrade: there is no command `%s`. Try `perfgrade %s`.\n", argv[0],
               nearest ? nearest : "--help");
    return EXIT_USAGE;
}

/* A caller may have closed a standard stream, or set children to vanish unreaped. */
static void settle_inheritance(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
    signal(SIGCHLD, SIG_DFL);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    settle_inheritance();
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("perfgrade " PERFGRADE_VERSION);
        return EXIT_DONE;
    }
    if (!g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1]))
        return run_command(argv + 1);
    if (argc > 2)
        return run_command((char *[]){argv[2], "--help", NULL});
    print_usage(stdout);
    return EXIT_DONE;
}
