#include "grader/workload/refusal.h"

#include "grader/base/files.h"
#include "grader/base/text.h"

static const char *const rules[] = {
    [SANDBOX_REFUSED_PROCESS] = "Threads are allowed; other processes need `processes: true` on "
                                "the workload in the rubric.",
    [SANDBOX_REFUSED_SOCKET] =
        "No rubric key allows sockets, but for MPI's own under `ranks`; pipes and socketpair work.",
    [SANDBOX_REFUSED_WRITE] = "A program may write only in its current folder, HOME, /tmp, "
                              "/var/tmp and /dev/shm, and no rubric key allows more.",
    [SANDBOX_REFUSED_PROGRAM] = "Other programs must be installed under /usr or /opt, and no "
                                "rubric key allows more.",
};

static const char *const deeds[] = {
    [SANDBOX_REFUSED_PROCESS] = "start a process",
    [SANDBOX_REFUSED_SOCKET] = "open a socket",
    [SANDBOX_REFUSED_WRITE] = "write ",
    [SANDBOX_REFUSED_PROGRAM] = "run ",
};

/* A sanitizer's runtime names every function, whether the program calls it or not. */
static char *describe_function(const char *artifact, Words names, SandboxRefusal refusal)
{
    g_autoptr(GBytes) program = files_map(artifact, NULL);
    if (!program || run_program_names(program, "__sanitizer_print_stack_trace"))
        return NULL;
    for (; *names; names++) {
        if (run_program_names(program, *names))
            return g_strdup_printf("The program uses %s, and the sandbox does not let it %s. %s",
                                   *names, deeds[refusal], rules[refusal]);
    }
    return NULL;
}

/* An old kernel tells nobody of a refusal, so go by what the program links to and complains of. */
static char *describe_likely(const Run *run)
{
    static const char *const forks[] = {"fork",        "vfork",        "popen", "system",
                                        "posix_spawn", "posix_spawnp", NULL};
    static const char *const sockets[] = {"socket", NULL};
    static const char denied[] = "Permission denied";
    char *text =
        run->may_fork ? NULL : describe_function(run->artifact, forks, SANDBOX_REFUSED_PROCESS);
    text = text ? text : describe_function(run->artifact, sockets, SANDBOX_REFUSED_SOCKET);
    gsize size = 0;
    const void *complaints = run->job->err ? g_bytes_get_data(run->job->err, &size) : NULL;
    if (!text && complaints && memmem(complaints, size, denied, strlen(denied)))
        return g_strconcat(rules[SANDBOX_REFUSED_WRITE], " ", rules[SANDBOX_REFUSED_PROGRAM], NULL);
    return text;
}

char *refusal_describe(const Run *run)
{
    const SandboxReport *report = &run->job->report;
    if (report->refusal == SANDBOX_REFUSED_NOTHING)
        return report->layers.seccomp && !report->layers.listener ? describe_likely(run) : NULL;
    g_autofree char *path = text_printable(report->refused_path, strlen(report->refused_path),
                                           sizeof report->refused_path);
    return g_strdup_printf("The sandbox refused to let it %s%s. %s", deeds[report->refusal], path,
                           rules[report->refusal]);
}
