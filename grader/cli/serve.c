#include "grader/cli/cli.h"
#include "grader/measure/remote.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* sshd sends no signal when a connection drops. Work that nobody waits for would hold the machine.
 */
static gpointer end_with_connection(gpointer data G_GNUC_UNUSED)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (TEMP_FAILURE_RETRY(poll(&output, 1, -1)) > 0)
        kill(getpid(), SIGKILL);
    return NULL;
}

static int run(const Call *call, GError **error)
{
    g_thread_unref(g_thread_new("connection", end_with_connection, NULL));
    g_autoptr(json_t) evidence = remote_serve(STDIN_FILENO, error);
    return evidence && cli_emit(call, evidence, error) ? EXIT_DONE : EXIT_HOST;
}

const Command serve_command = {
    .name = "serve",
    .arguments = "",
    .summary = "Measure one request from `--on`, which arrives on standard input.",
    .formats = (const Format[]){{"json", report_json}, {0}},
    .internal = TRUE,
    .run = run,
};
