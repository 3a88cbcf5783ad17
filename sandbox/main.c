/*
 * perfgrade-sandbox: runs one command confined, and measures it.
 *
 * This process is the supervisor. It keeps the caller's uid, forks once, and stays small, because
 * a child's peak memory starts at its parent's size. The child takes the steps in confine.c and
 * becomes the command. The seccomp filter keeps the command and all that it starts in one process
 * group, so one signal pauses or ends the whole tree, with no race against fork. The supervisor
 * polls the limits, and ends the tree when its caller's socket closes, however the caller died.
 *
 * The boundary rests on no namespace and no cgroup: the host that matters most has neither.
 */
#include "sandbox/scratch.h"
#include "sandbox/supervise.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_STOPPED = 125 };

int main(int argc, char **argv)
{
    Settings settings;
    if (!settings_parse(&settings, argc, argv)) {
        settings_clear(&settings);
        return EXIT_USAGE;
    }
    /* No terminal for the command, and a kill of the caller's group leaves us to clean up. */
    setsid();
    SandboxReport report = supervise(&settings);
    scratch_remove(&settings);
    if (settings.control >= 0)
        send(settings.control, &report, sizeof report, MSG_NOSIGNAL);
    else if (report.end == SANDBOX_HOST_FAULT)
        fprintf(stderr, "The sandbox could not %s: %s\n", report.problem, strerror(report.code));
    settings_clear(&settings);
    return report.end == SANDBOX_EXITED ? report.code : EXIT_STOPPED;
}
