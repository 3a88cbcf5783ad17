#include "sandbox/inherited.h"

#include <errno.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

enum { OPEN_FILES = 1024, LOCKED_BYTES = 8 << 20, PENDING_SIGNALS = 4096, TIMER_SLACK = 50000 };
enum { QUEUED_BYTES = 819200 };

typedef struct {
    int resource;
    rlim_t soft;
    rlim_t hard;
    rlim_t least; /* that the host must allow for a student's code */
    const char *step;
} Limit;

static bool set_limit(const Limit *wanted, bool is_strict)
{
    struct rlimit limit = {wanted->soft, wanted->hard};
    if (setrlimit(wanted->resource, &limit) == 0)
        return true;
    if (getrlimit(wanted->resource, &limit) != 0)
        return false;
    limit.rlim_cur = wanted->soft < limit.rlim_max ? wanted->soft : limit.rlim_max;
    errno = EPERM;
    return (!is_strict || limit.rlim_cur >= wanted->least) &&
           setrlimit(wanted->resource, &limit) == 0;
}

/* Only root can undo a higher niceness. */
static void reset_scheduling_and_layout(void)
{
    personality(PER_LINUX);
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, 0);
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK);
    prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
}

/* Those on files and processes back up the polled limits and sit above them, so that a poll can
 * name the breach. Sanitizers and threaded Rust reserve far more address space than they use. */
const char *inherited_reset(const Settings *settings, const SandboxLayers *layers)
{
    struct sysinfo host = {0};
    rlim_t others = layers->uid || sysinfo(&host) != 0 ? 0 : 2 * (rlim_t)host.procs;
    rlim_t tasks = others + 2 * (rlim_t)settings->tasks;
    rlim_t file = 1 + (settings->disk_bytes > settings->output_bytes ? settings->disk_bytes
                                                                     : settings->output_bytes);
    int cores = CPU_COUNT(&settings->cpus);
    rlim_t cpu_seconds = (rlim_t)(settings->seconds + 1) * (rlim_t)(cores ? cores : 1);
    const rlim_t none = RLIM_INFINITY;
    const rlim_t stack = settings->stack_bytes;
    const Limit limits[] = {
        {RLIMIT_CORE, 0, 0, 0, "turn off core dumps"},
        {RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES, OPEN_FILES, "raise the hard limit `ulimit -Hn`"},
        {RLIMIT_FSIZE, file, file, file - 1, "raise the hard limit `ulimit -Hf`"},
        {RLIMIT_NPROC, tasks, tasks, settings->tasks, "raise the hard limit `ulimit -Hu`"},
        /* A program may raise it for itself, as it can when run plainly. */
        {RLIMIT_STACK, stack, none, stack, "raise the hard limit `ulimit -Hs` to `limits.stack`"},
        {RLIMIT_AS, none, none, none, "lift the hard limit `ulimit -Hv`"},
        {RLIMIT_DATA, none, none, none, "lift the hard limit `ulimit -Hd`"},
        {RLIMIT_CPU, none, none, cpu_seconds, "raise the hard limit `ulimit -Ht`"},
        {RLIMIT_MEMLOCK, LOCKED_BYTES, LOCKED_BYTES, 0, "limit locked memory"},
        {RLIMIT_SIGPENDING, PENDING_SIGNALS, PENDING_SIGNALS, 0, "limit pending signals"},
        {RLIMIT_RSS, none, none, 0, "lift the limit on resident memory"},
        {RLIMIT_LOCKS, none, none, 0, "lift the limit on locks"},
        {RLIMIT_RTTIME, none, none, 0, "lift the limit on real-time work"},
        {RLIMIT_MSGQUEUE, QUEUED_BYTES, QUEUED_BYTES, 0, "limit message queues"},
        {RLIMIT_NICE, 0, 0, 0, "limit priority"},
        {RLIMIT_RTPRIO, 0, 0, 0, "limit real-time priority"},
    };
    /* The rest are set for students' builds and runs, which are the jobs that have a stack limit.
     */
    enum { FOR_EVERY_JOB = 4 };
    size_t count = stack ? sizeof limits / sizeof *limits : FOR_EVERY_JOB;
    umask(S_IWGRP | S_IWOTH);
    if (stack)
        reset_scheduling_and_layout();
    for (size_t i = 0; i < count; i++) {
        if (!set_limit(&limits[i], stack != 0))
            return limits[i].step;
    }
    return NULL;
}
