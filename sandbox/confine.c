#include "sandbox/confine.h"

#include "sandbox/filter.h"
#include "sandbox/landlock.h"
#include "sandbox/openmp.h"
#include "sandbox/privilege.h"
#include "sandbox/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { OPEN_FILES = 1024, EXIT_SETUP_FAILED = 127 };

typedef struct {
    const Settings *settings;
    const SandboxLayers *layers;
    pid_t supervisor;
} Child;

SandboxLayers confine_layers(const Settings *settings)
{
    if (settings->policy == POLICY_STAFF)
        return (SandboxLayers){0};
    return (SandboxLayers){
        .uid = settings->uid != 0, .seccomp = true, .landlock_abi = landlock_usable_abi()};
}

/* The supervisor has already left the terminal's session. */
static bool lead_group(const Child *child)
{
    (void)child;
    return setpgid(0, 0) == 0;
}

static bool reset_signals(const Child *child)
{
    (void)child;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

static bool close_descriptors(const Child *child)
{
    (void)child;
    return privilege_close_descriptors();
}

static bool pin(const Child *child)
{
    const cpu_set_t *cpus = &child->settings->cpus;
    return CPU_COUNT(cpus) == 0 || sched_setaffinity(0, sizeof *cpus, cpus) == 0;
}

/* If memory runs out between two polls, the kernel should pick the command, not the grader. */
static bool volunteer_for_oom(const Child *child)
{
    (void)child;
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    bool written = fd >= 0 && write(fd, "1000", 4) == 4;
    if (fd >= 0)
        close(fd);
    return written;
}

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_max ? most : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

/* These back up the polled limits and sit above them, so that a poll can name the breach.
 * Address space is not limited: sanitizers and threaded Rust reserve far more than they use. */
static bool set_limits(const Child *child)
{
    const Settings *settings = child->settings;
    struct sysinfo host = {0};
    rlim_t others = child->layers->uid || sysinfo(&host) != 0 ? 0 : 2 * (rlim_t)host.procs;
    uint64_t largest_file = settings->disk_bytes > settings->output_bytes ? settings->disk_bytes
                                                                          : settings->output_bytes;
    umask(S_IWGRP | S_IWOTH);
    return lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_NOFILE, OPEN_FILES) &&
           lower_limit(RLIMIT_FSIZE, largest_file + 1) &&
           lower_limit(RLIMIT_NPROC, others + 2 * (rlim_t)settings->tasks);
}

static bool drop_uid(const Child *child)
{
    return !child->layers->uid || privilege_drop_to(child->settings->uid);
}

/* After the uid change, which clears this setting. */
static bool die_with_supervisor(const Child *child)
{
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == child->supervisor;
}

static bool enter_directory(const Child *child)
{
    /* After su or sudo, the current folder may be one that this user cannot enter. */
    const char *directory = child->settings->directory;
    return strcmp(directory, ".") == 0 || chdir(directory) == 0;
}

static bool forbid_new_privileges(const Child *child)
{
    return !child->layers->seccomp || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

static bool confine_files(const Child *child)
{
    int abi = child->layers->landlock_abi;
    openmp_create_file(child->settings);
    return abi == 0 || landlock_confine(child->settings, abi);
}

static bool filter_calls(const Child *child)
{
    return !child->layers->seccomp || filter_install(child->settings, child->layers);
}

static const struct {
    const char *name;
    bool (*take)(const Child *child);
} steps[] = {
    {"start a process group", lead_group},      {"reset signals", reset_signals},
    {"close descriptors", close_descriptors},   {"pin to its cores", pin},
    {"raise oom_score_adj", volunteer_for_oom}, {"set resource limits", set_limits},
    {"change to its own uid", drop_uid},        {"follow its supervisor", die_with_supervisor},
    {"enter its folder", enter_directory},      {"set no_new_privs", forbid_new_privileges},
    {"apply Landlock", confine_files},          {"install the seccomp filter", filter_calls},
};

void confine_and_execute(const Settings *settings, const SandboxLayers *layers, pid_t supervisor,
                         volatile Handover *handover)
{
    const Child child = {settings, layers, supervisor};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (!steps[i].take(&child)) {
            handover->failed_errno = errno;
            handover->failed_step = steps[i].name;
            _exit(EXIT_SETUP_FAILED);
        }
    }
    handover->setup_written_bytes = proc_written_bytes(getpid());
    handover->setup_cpu_seconds = proc_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    handover->started_at = proc_clock_seconds(CLOCK_MONOTONIC);
    execve(settings->command[0], settings->command, settings->environment.items);
    handover->failed_errno = errno;
    handover->exec_failed = true;
    _exit(EXIT_SETUP_FAILED);
}
