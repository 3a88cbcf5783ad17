#include "sandbox/supervise.h"

#include "sandbox/breach.h"
#include "sandbox/confine.h"
#include "sandbox/disk.h"
#include "sandbox/listener.h"
#include "sandbox/meter.h"
#include "sandbox/privilege.h"
#include "sandbox/ranks.h"
#include "sandbox/region.h"
#include "sandbox/scratch.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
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
    Region region; /* only with `calls` */
    volatile Handover *handover;
    int signals;
    pid_t child;
    int child_stat;
    int channel;             /* brings descriptors from the child */
    int listener;            /* -1 without one */
    double turn_ends;        /* in own seconds */
    double disk_due;         /* in wall seconds */
    double shares_due;       /* likewise */
    uint64_t counted_twice;  /* bytes, when shared pages were last looked for */
    struct rusage first_try; /* of a child that found no namespace */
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
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(self, "make a socket", errno);
    pid_t supervisor = getpid();
    self->child = fork();
    if (self->child == 0)
        confine_and_execute(self->settings, &self->report.layers, supervisor, ends[1],
                            self->handover);
    if (self->child < 0)
        return fail(self, "start a process", errno);
    close(ends[1]);
    self->channel = ends[0];
    self->child_stat = proc_open_stat(self->child);
    return true;
}

/* Only trying tells whether a host allows namespaces: some refuse no step but the last. */
static bool start_child_without_namespace(Supervisor *self)
{
    SandboxLayers *layers = &self->report.layers;
    waitpid(self->child, NULL, 0);
    close(self->child_stat);
    close(self->channel);
    *self->handover = (Handover){0};
    layers->scratch = layers->landlock_abi ? SCRATCH_REDIRECTED : SCRATCH_SHARED;
    if (layers->scratch == SCRATCH_REDIRECTED && !scratch_create(self->settings))
        return fail(self, "make its own /tmp", errno);
    getrusage(RUSAGE_CHILDREN, &self->first_try);
    return start_child(self);
}

static bool prepare(Supervisor *self)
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
    if (self->settings->calls && !region_prepare(&self->region, self->settings, &self->meter))
        return fail(self, "time a region", errno);
    return true;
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

static void receive_descriptor(Supervisor *self)
{
    Sent what = SENT_NAMESPACE;
    int fd = listener_receive_descriptor(self->channel, &what);
    if (fd < 0) {
        close(self->channel);
        self->channel = -1;
    } else if (what == SENT_FOLDER) {
        scratch_adopt(self->settings, fd);
    } else if (what == SENT_RANKS_SOCKET) {
        ranks_adopt_socket(fd);
    } else if (what == SENT_REGION) {
        self->region.memory = fd;
    } else if (what == SENT_LISTENER) {
        self->listener = fd;
        self->report.layers.listener = true;
    }
}

enum { SIGNALS, CONTROL, CHANNEL, LISTENER, WATCHED };

/* Serves the child until the tick is over, or a signal or the caller wants attention. */
static void serve(Supervisor *self, double tick, struct pollfd watched[WATCHED])
{
    double ends = proc_clock_seconds(CLOCK_MONOTONIC) + tick;
    do {
        watched[CHANNEL] = (struct pollfd){self->channel, POLLIN, 0};
        watched[LISTENER] = (struct pollfd){self->listener, POLLIN, 0};
        ppoll(watched, WATCHED, &(struct timespec){.tv_nsec = (long)(tick * 1e9)}, NULL);
        if (watched[CHANNEL].revents)
            receive_descriptor(self);
        if (watched[LISTENER].revents & POLLIN)
            listener_answer(self->listener, self->settings, self->child, &self->report);
        else if (watched[LISTENER].revents & POLLHUP)
            self->listener = -1;
        tick = ends - proc_clock_seconds(CLOCK_MONOTONIC);
    } while (tick > 0 && !watched[SIGNALS].revents && !watched[CONTROL].revents);
}

static Event wait_for_event(Supervisor *self)
{
    double slack = is_untimed(self->settings) ? untimed_slack : 1;
    double tick =
        slack * smaller(larger(self->report.wall_seconds / 8, shortest_tick), longest_tick);
    if (self->settings->calls)
        tick = smaller(tick, larger(region_open_seconds(&self->region) / 8, shortest_tick));
    else
        tick = smaller(tick, larger(self->turn_ends - self->report.own_seconds, shortest_tick));
    struct pollfd watched[WATCHED] = {{self->signals, POLLIN, 0},
                                      {self->settings->control, POLLIN, 0}};
    serve(self, tick, watched);
    struct signalfd_siginfo received = {.ssi_signo = SIGCHLD};
    if (watched[SIGNALS].revents && read(self->signals, &received, sizeof received) < 0)
        return EVENT_TICK;
    if (watched[CONTROL].revents || received.ssi_signo != SIGCHLD)
        return EVENT_ABANDONED;
    return watched[SIGNALS].revents && child_has_ended(self) ? EVENT_CHILD_ENDED : EVENT_TICK;
}

static Census take_census(const Supervisor *self, unsigned scope)
{
    bool looks_inside = scope & (CENSUS_FILES | CENSUS_SHARES);
    if (looks_inside)
        privilege_look_as(self->settings->uid);
    Census census = proc_census(self->child, self->child_stat,
                                scope | (self->settings->processes ? CENSUS_GROUP : 0));
    if (looks_inside)
        privilege_look_as(0);
    return census;
}

/* Finding shared pages walks page tables, so it is done only when it could change the peak, and
 * then at intervals, or at once if the limit may be passed. */
static uint64_t bytes_in_use(Supervisor *self, const Census *census)
{
    const SandboxReport *report = &self->report;
    uint64_t limit = self->settings->memory_bytes;
    uint64_t sum = census->resident_bytes;
    if (sum == census->largest_bytes ||
        sum <= (is_untimed(self->settings) ? limit : report->peak_bytes))
        return sum;
    if (report->wall_seconds < self->shares_due && sum <= limit + self->counted_twice)
        return census->largest_bytes;
    double began = proc_clock_seconds(CLOCK_MONOTONIC);
    uint64_t bytes = sum;
    /* A process that starts or ends during a count inflates it, so a new peak is counted twice. */
    for (int count = 0; count < 2 && bytes > report->peak_bytes; count++) {
        uint64_t counted = take_census(self, CENSUS_SHARES).resident_bytes;
        bytes = counted < bytes ? counted : bytes;
    }
    self->counted_twice = sum - bytes;
    self->shares_due =
        report->wall_seconds + smaller(20 * (proc_clock_seconds(CLOCK_MONOTONIC) - began), 0.25);
    return bytes > census->largest_bytes ? bytes : census->largest_bytes;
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
    census.resident_bytes = bytes_in_use(self, &census);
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
    disk_set_aside(self->settings, &self->report.layers, true);
    send(self->settings->control, &paused, sizeof paused, MSG_NOSIGNAL);
    bool has_turn = receive_turn(self);
    disk_set_aside(self->settings, &self->report.layers, false);
    if (!has_turn)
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

/* With a region, a turn is one call, unless it has no end. */
static RegionStep serve_region(Supervisor *self)
{
    if (!self->settings->calls || !region_has_stopped(self->child))
        return REGION_NOT_ASKED;
    while (self->region.memory < 0 && self->channel >= 0)
        receive_descriptor(self);
    RegionStep step = region_serve(&self->region, self->child);
    if (step != REGION_CALL_ENDED)
        return step;
    if (isinf(self->turn_ends)) {
        kill(self->child, SIGCONT);
    } else if (!pause_until_next_turn(self)) {
        fail(self, "go on without its caller", EINTR);
        return REGION_FAILED;
    }
    return step;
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
        RegionStep step = serve_region(self);
        if (step == REGION_FAILED)
            return false;
        /* Resuming the child wakes the supervisor, and a poll then would disturb a short call. */
        if (region_open_seconds(&self->region) < shortest_tick)
            continue;
        if (poll_finds_breach(self))
            return false;
        if (!self->settings->calls && self->report.own_seconds >= self->turn_ends &&
            !pause_until_next_turn(self))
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
    Supervisor self = {
        .settings = settings, .listener = -1, .turn_ends = INFINITY, .disk_due = disk_interval};
    self.report.layers = confine_layers(settings);
    self.meter = meter_new(settings, &self.report);
    if (!receive_turn(&self) || !prepare(&self) || !start_child(&self))
        return self.report;

    bool ended_by_itself = watch(&self);
    if (ended_by_itself && self.handover->lacks_namespace) {
        if (!start_child_without_namespace(&self))
            return self.report;
        ended_by_itself = watch(&self);
    }
    if (clock_is_running(&self))
        meter_sample(&self.meter, &(Census){.runnable = 1});
    Census leftovers = settings->processes ? take_census(&self, CENSUS_LEADER) : (Census){0};
    Schedule main_thread = proc_schedule(self.child);
    uint64_t not_its_own = proc_written_bytes(getpid()) + self.handover->setup_written_bytes;
    int status = kill_and_reap(self.child);
    self.report.written_bytes = proc_written_bytes(getpid()) - not_its_own;

    /* A short command can end before the supervisor has taken all that it was sent. */
    while (self.channel >= 0)
        receive_descriptor(&self);

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    timersub(&usage.ru_utime, &self.first_try.ru_utime, &usage.ru_utime);
    timersub(&usage.ru_stime, &self.first_try.ru_stime, &usage.ru_stime);
    meter_finish(&self.meter, &usage, main_thread);
    if (ended_by_itself)
        explain_end(&self, status, &leftovers);
    if (settings->calls)
        region_finish(&self.region);
    disk_sweep(settings, &self.report.layers);
    return self.report;
}
