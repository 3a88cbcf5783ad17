#include "sandbox/supervise.h"

#include "sandbox/breach.h"
#include "sandbox/confine.h"
#include "sandbox/disk.h"
#include "sandbox/meter.h"
#include "sandbox/openmp.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const double shortest_tick = 0.002;
static const double longest_tick = 0.010;
static const double untimed_slack = 8; /* times those */
static const double disk_interval = 0.040;
/* For each core. The kernel books a running thread's time up to a tick late, so after SIGSTOP. */
static const double pause_tolerance = 0.012;

typedef struct {
    Settings *settings;
    SandboxReport report;
    Meter meter;
    volatile Handover *handover;
    int signals;
    pid_t child;
    int child_stat;
    double turn_ends; /* in own seconds */
    double disk_due;  /* in wall seconds */
} Supervisor;

typedef enum { EVENT_TICK, EVENT_CHILD_ENDED, EVENT_ABANDONED } Event;

static bool fail(Supervisor *self, const char *step, int code)
{
    self->report.end = SANDBOX_HOST_FAULT;
    self->report.code = code;
    snprintf(self->report.problem, sizeof self->report.problem, "%s", step);
    return false;
}

static bool start_child(Supervisor *self)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGHUP);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    self->signals = signalfd(-1, &watched, SFD_CLOEXEC);
    self->handover =
        mmap(NULL, sizeof(Handover), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (self->signals < 0 || self->handover == MAP_FAILED || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return fail(self, "become a supervisor", errno);
    pid_t supervisor = getpid();
    self->child = fork();
    Policy policy = self->settings->policy;
    if (self->report.layers.landlock_abi && (policy == POLICY_RUN || policy == POLICY_DIAGNOSE))
        openmp_name_file(self->settings, self->child ? self->child : getpid());
    if (self->child == 0)
        confine_and_execute(self->settings, &self->report.layers, supervisor, self->handover);
    self->child_stat = proc_open_stat(self->child);
    return self->child > 0 || fail(self, "start a process", errno);
}

/* Orphans are reaped as they end. The child waits, so that its id stays ours to signal. */
static bool child_has_ended(const Supervisor *self)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
            return false;
        if (ended.si_pid == self->child)
            return true;
        waitpid(ended.si_pid, NULL, 0);
    }
}

/* Staff code is timed by `compare` alone, which pins it. */
static bool is_untimed(const Settings *settings)
{
    return settings->policy == POLICY_BUILD ||
           (settings->policy == POLICY_STAFF && CPU_COUNT(&settings->cpus) == 0);
}

static Event wait_for_event(const Supervisor *self)
{
    double slack = is_untimed(self->settings) ? untimed_slack : 1;
    double tick =
        slack * smaller(larger(self->report.wall_seconds / 8, shortest_tick), longest_tick);
    tick = smaller(tick, larger(self->turn_ends - self->report.own_seconds, shortest_tick));
    struct pollfd watched[] = {{self->signals, POLLIN, 0}, {self->settings->control, POLLIN, 0}};
    ppoll(watched, 2, &(struct timespec){.tv_nsec = (long)(tick * 1e9)}, NULL);
    struct signalfd_siginfo received = {.ssi_signo = SIGCHLD};
    if (watched[0].revents && read(self->signals, &received, sizeof received) < 0)
        return EVENT_TICK;
    if (watched[1].revents || received.ssi_signo != SIGCHLD)
        return EVENT_ABANDONED;
    return watched[0].revents && child_has_ended(self) ? EVENT_CHILD_ENDED : EVENT_TICK;
}

static Census take_census(const Supervisor *self, unsigned scope)
{
    return proc_census(self->child, self->child_stat,
                       scope | (self->settings->processes ? CENSUS_GROUP : 0));
}

static bool clock_is_running(Supervisor *self)
{
    if (self->meter.sampled_at == 0) {
        self->meter.sampled_at = self->handover->started_at;
        self->meter.setup_cpu_seconds = self->handover->setup_cpu_seconds;
    }
    return self->meter.sampled_at != 0;
}

static bool poll_finds_breach(Supervisor *self)
{
    bool disk_is_due = self->report.wall_seconds >= self->disk_due;
    Census census = take_census(self, disk_is_due ? CENSUS_FILES : CENSUS_LEADER);
    meter_sample(&self->meter, &census);
    if (breach_of_limits(self->settings, &census, &self->report))
        return true;
    if (!disk_is_due)
        return false;
    bool breach = breach_of_disk(self->settings, &census, &self->report);
    double cost = proc_clock_seconds(CLOCK_MONOTONIC) - self->meter.sampled_at;
    self->disk_due = self->report.wall_seconds + larger(disk_interval, smaller(10 * cost, 0.5));
    return breach;
}

static bool receive_turn(Supervisor *self)
{
    int control = self->settings->control;
    return control < 0 ||
           recv(control, &self->turn_ends, sizeof self->turn_ends, 0) == sizeof self->turn_ends;
}

static bool pause_until_next_turn(Supervisor *self)
{
    kill(-self->child, SIGSTOP);
    SandboxReport paused = self->report;
    paused.end = SANDBOX_PAUSED;
    double cpu_before = take_census(self, CENSUS_LEADER).cpu_seconds;
    send(self->settings->control, &paused, sizeof paused, MSG_NOSIGNAL);
    if (!receive_turn(self))
        return false;
    /* A timer that sends SIGCONT lets a program run out of turn. That time is not free. */
    double out_of_turn = take_census(self, CENSUS_LEADER).cpu_seconds - cpu_before;
    self->report.wall_seconds += larger(out_of_turn, 0);
    self->report.ran_while_paused |=
        out_of_turn > pause_tolerance * CPU_COUNT(&self->settings->cpus);
    self->meter.sampled_at = proc_clock_seconds(CLOCK_MONOTONIC);
    kill(-self->child, SIGCONT);
    return true;
}

/* Returns true if the child ended by itself. Otherwise the report says why it must. */
static bool watch(Supervisor *self)
{
    for (;;) {
        Event event = wait_for_event(self);
        if (event == EVENT_CHILD_ENDED)
            return true;
        if (event == EVENT_ABANDONED)
            return fail(self, "go on without its caller", EINTR);
        if (!clock_is_running(self))
            continue;
        if (poll_finds_breach(self))
            return false;
        if (self->report.own_seconds >= self->turn_ends && !pause_until_next_turn(self))
            return fail(self, "go on without its caller", EINTR);
    }
}

static int kill_and_reap(pid_t child)
{
    int status = 0;
    kill(child, SIGKILL); /* it may not lead its group yet */
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    while (waitpid(-child, NULL, __WALL) > 0)
        continue;
    return status;
}

static void explain_end(Supervisor *self, int status, const Census *leftovers)
{
    SandboxReport *report = &self->report;
    if (self->handover->failed_step) {
        fail(self, self->handover->failed_step, self->handover->failed_errno);
    } else if (self->handover->exec_failed) {
        report->end = SANDBOX_NOT_EXECUTABLE;
        report->code = self->handover->failed_errno;
    } else if (!breach_of_limits(self->settings, leftovers, report) &&
               !breach_of_disk(self->settings, leftovers, report)) {
        report->end = WIFEXITED(status) ? SANDBOX_EXITED : SANDBOX_SIGNALLED;
        report->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    }
}

SandboxReport supervise(Settings *settings)
{
    Supervisor self = {.settings = settings, .turn_ends = INFINITY, .disk_due = disk_interval};
    self.report.layers = confine_layers(settings);
    self.meter = meter_new(settings, &self.report);
    if (!receive_turn(&self) || !start_child(&self))
        return self.report;

    bool ended_by_itself = watch(&self);
    if (clock_is_running(&self))
        meter_sample(&self.meter, &(Census){.runnable = 1});
    Census leftovers = settings->processes ? take_census(&self, CENSUS_LEADER) : (Census){0};
    Schedule main_thread = proc_schedule(self.child);
    uint64_t not_its_own = proc_written_bytes(getpid()) + self.handover->setup_written_bytes;
    int status = kill_and_reap(self.child);
    self.report.written_bytes = proc_written_bytes(getpid()) - not_its_own;

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    meter_finish(&self.meter, &usage, main_thread);
    if (ended_by_itself)
        explain_end(&self, status, &leftovers);
    openmp_remove_file(settings);
    disk_sweep(settings, &self.report.layers);
    return self.report;
}
