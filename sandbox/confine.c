#include "sandbox/confine.h"

#include "sandbox/filter.h"
#include "sandbox/inherited.h"
#include "sandbox/landlock.h"
#include "sandbox/listener.h"
#include "sandbox/mounts.h"
#include "sandbox/privilege.h"
#include "sandbox/proc.h"
#include "sandbox/ranks.h"
#include "sandbox/region.h"
#include "sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { EXIT_SETUP_FAILED = 127 };

typedef struct {
    Settings *settings;
    const SandboxLayers *layers;
    pid_t supervisor;
    int channel; /* takes descriptors to the supervisor */
    volatile Handover *handover;
} Child;

SandboxLayers confine_layers(const Settings *settings)
{
    if (settings->policy == POLICY_STAFF)
        return (SandboxLayers){0};
    return (SandboxLayers){.uid = settings->uid != 0,
                           .seccomp = true,
                           .landlock_abi = landlock_usable_abi(),
                           .scratch = settings->scratch ? SCRATCH_MOUNTED : SCRATCH_SHARED};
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
    return privilege_close_descriptors(child->channel);
}

static bool share_region(const Child *child)
{
    return !child->settings->calls || region_share(child->channel);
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
    return proc_write("/proc/self/oom_score_adj", "1000");
}

static bool set_limits(const Child *child)
{
    child->handover->failed_step = inherited_reset(child->settings, child->layers);
    return !child->handover->failed_step;
}

static bool send_path(const Child *child, const char *path, Sent what)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && listener_send_descriptor(child->channel, fd, what);
}

/* The supervisor measures the folders. It holds the namespace too, so that taking it down is no
 * part of the command's time. */
static bool mount_scratch(const Child *child)
{
    if (child->layers->scratch != SCRATCH_MOUNTED)
        return true;
    if (!mounts_enter(child->settings)) {
        child->handover->lacks_namespace = true;
        return false;
    }
    for (int part = 0; part < SCRATCH_CORES; part++) {
        if (!send_path(child, scratch_host_paths[part], SENT_FOLDER))
            return false;
    }
    return send_path(child, "/proc/self/ns/mnt", SENT_NAMESPACE);
}

/* Ranks also need their own /dev/shm, in which they share memory. */
static bool enter_network(const Child *child)
{
    errno = EPERM;
    return !child->settings->ranks || !child->layers->seccomp ||
           (child->layers->scratch == SCRATCH_MOUNTED && ranks_enter_network(child->channel));
}

static bool preload_cores(const Child *child)
{
    static const char name[] = "LD_PRELOAD=";
    const char *library = child->settings->cores_library;
    if (!library || child->layers->scratch != SCRATCH_SHARED)
        return true;
    char **setting = child->settings->environment.items;
    while (*setting && strncmp(*setting, name, strlen(name)) != 0)
        setting++;
    return asprintf(setting, "%s%s%s", *setting ? *setting : name, *setting ? ":" : "", library) >
           0;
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
    return abi == 0 || landlock_confine(child->settings, abi);
}

static bool filter_calls(const Child *child)
{
    if (!child->layers->seccomp || filter_install(child->settings, child->layers, child->channel))
        return true;
    if (child->settings->ranks)
        child->handover->failed_step = SANDBOX_RANKS_PROBLEM;
    return false;
}

static const struct {
    const char *name;
    bool (*take)(const Child *child);
} steps[] = {
    {"start a process group", lead_group},
    {"reset signals", reset_signals},
    {"close descriptors", close_descriptors},
    {"share the region's memory", share_region},
    {"pin to its cores", pin},
    {"raise oom_score_adj", volunteer_for_oom},
    {"set resource limits", set_limits},
    {"mount its own /tmp", mount_scratch},
    {SANDBOX_RANKS_PROBLEM, enter_network},
    {"preload a library", preload_cores},
    {"change to its own uid", drop_uid},
    {"follow its supervisor", die_with_supervisor},
    {"enter its folder", enter_directory},
    {"set no_new_privs", forbid_new_privileges},
    {"apply Landlock", confine_files},
    {"install the seccomp filter", filter_calls},
};

void confine_and_execute(Settings *settings, const SandboxLayers *layers, pid_t supervisor,
                         int channel, volatile Handover *handover)
{
    const Child child = {settings, layers, supervisor, channel, handover};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (!steps[i].take(&child)) {
            handover->failed_errno = errno;
            if (!handover->failed_step)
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
