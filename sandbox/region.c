#include "sandbox/region.h"

#include "sandbox/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ALIGNMENT = 1 << 16 /* the largest size of a page */, SETTLING_MICROSECONDS = 100 };

bool region_share(int channel)
{
    int memory = memfd_create("region", MFD_CLOEXEC);
    return memory >= 0 && ftruncate(memory, ALIGNMENT) == 0 &&
           dup2(memory, REGION_DESCRIPTOR) >= 0 &&
           listener_send_descriptor(channel, memory, SENT_REGION);
}

bool region_prepare(Region *region, const Settings *settings, Meter *meter)
{
    *region = (Region){.settings = settings, .meter = meter, .memory = -1, .end = ALIGNMENT};
    region->buffers = calloc(REGION_MOST_BUFFERS, sizeof *region->buffers);
    region->calls = calloc(settings->calls, sizeof *region->calls);
    /* Without SA_NOCLDSTOP, so that a stop wakes the supervisor. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    return region->buffers && region->calls;
}

static bool has_changed(pid_t child, int how)
{
    siginfo_t change = {0};
    return waitid(P_PID, (id_t)child, &change, how | WNOHANG) == 0 && change.si_pid == child;
}

bool region_has_stopped(pid_t child)
{
    return has_changed(child, WSTOPPED);
}

double region_open_seconds(const Region *region)
{
    return region->is_open ? proc_clock_seconds(CLOCK_MONOTONIC) - region->at_start.wall : INFINITY;
}

static bool refuse(const Region *region, RegionFault fault, const char *name)
{
    SandboxReport *report = region->meter->report;
    report->end = SANDBOX_BROKE_REGION;
    report->region.fault = fault;
    snprintf(report->region.name, sizeof report->region.name, "%s", name);
    return false;
}

static bool blame_host(const Region *region, const char *step)
{
    SandboxReport *report = region->meter->report;
    report->end = SANDBOX_HOST_FAULT;
    report->code = errno;
    snprintf(report->problem, sizeof report->problem, "%s", step);
    return false;
}

/* A timer that sends SIGCONT would let it work while the clock stands. Each change hides the one
 * before, so a program that alternates quickly could slip through a single look. */
static bool stayed_stopped(const Region *region)
{
    for (int look = 0; look < 3; look++) {
        if (has_changed(region->child, WSTOPPED | WCONTINUED))
            return refuse(region, REGION_RESUMED_ITSELF, "");
    }
    return true;
}

static unsigned calls_done(const Region *region)
{
    return region->meter->report->region.calls;
}

static void find_input(const Region *region, const char *name, char path[PATH_MAX])
{
    const char *inputs = region->settings->region_inputs;
    if (calls_done(region) == 0)
        snprintf(path, PATH_MAX, "%s/%s", inputs, name);
    else
        snprintf(path, PATH_MAX, "%s/" REGION_LATER_INPUTS "/%u/%s", inputs, calls_done(region),
                 name);
}

/* The supervisor opens these with the grader's rights, and later calls' inputs start with a dot. */
static bool is_plain_name(const char *name)
{
    return *name && *name != '.' && *name != '/' && !strstr(name, "..");
}

static bool size_input(const Region *region, RegionRequest *request)
{
    char path[PATH_MAX];
    struct stat info;
    find_input(region, request->name, path);
    if (!is_plain_name(request->name) || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return refuse(region, REGION_NO_SUCH_INPUT, request->name);
    request->size = (uint64_t)info.st_size;
    return true;
}

static bool admit_output(Region *region, const RegionRequest *request)
{
    if (!is_plain_name(request->name))
        return refuse(region, REGION_BAD_REQUEST, "");
    if (request->size >
        region->settings->disk_bytes / region->settings->calls - region->output_bytes) {
        region->meter->report->end = SANDBOX_OVER_DISK;
        return false;
    }
    region->output_bytes += request->size;
    return true;
}

static bool grant(Region *region, RegionRequest *request)
{
    if (region->is_open || calls_done(region) > 0)
        return refuse(region, REGION_ASKED_LATE, request->name);
    for (size_t i = 0; i < region->buffer_count; i++) {
        if (region->buffers[i].ask == request->ask &&
            strcmp(region->buffers[i].name, request->name) == 0)
            return refuse(region, REGION_ASKED_TWICE, request->name);
    }
    if (region->buffer_count == REGION_MOST_BUFFERS)
        return refuse(region, REGION_BAD_REQUEST, "");
    if (!(request->ask == ASK_INPUT ? size_input(region, request) : admit_output(region, request)))
        return false;
    request->offset = region->end;
    region->end += (request->size / ALIGNMENT + 1) * ALIGNMENT;
    region->buffers[region->buffer_count++] = *request;
    return ftruncate(region->memory, (off_t)region->end) == 0 ||
           refuse(region, REGION_BAD_REQUEST, "");
}

/* Returns 0 or an errno, which is EINVAL if `from` ends early. The shared file is never mapped
 * here, since the program could shorten it. */
static int copy(int from, off_t offset, uint64_t size, int to, off_t place)
{
    if (from < 0 || to < 0 || lseek(to, place, SEEK_SET) < 0)
        return errno;
    for (off_t end = offset + (off_t)size; offset < end;) {
        ssize_t sent = sendfile(to, from, &offset, (size_t)(end - offset));
        if (sent <= 0)
            return sent < 0 ? errno : EINVAL;
    }
    return 0;
}

/* Fills an input, or adds an output to those of the earlier calls. */
static bool transfer(const Region *region, const RegionRequest *buffer)
{
    char path[PATH_MAX];
    bool is_input = buffer->ask == ASK_INPUT;
    if (is_input)
        find_input(region, buffer->name, path);
    else
        region_find_output(region->settings->region_outputs, buffer->name, path, sizeof path);
    int file = open(path, O_CLOEXEC | (is_input ? O_RDONLY : O_WRONLY | O_CREAT), 0600);
    int problem = is_input ? copy(file, 0, buffer->size, region->memory, (off_t)buffer->offset)
                           : copy(region->memory, (off_t)buffer->offset, buffer->size, file,
                                  (off_t)(calls_done(region) * buffer->size));
    if (file >= 0)
        close(file);
    errno = problem;
    /* The program can cause this one, by shortening the file or setting O_APPEND. */
    if (problem == EINVAL)
        return refuse(region, REGION_BAD_REQUEST, "");
    return !problem || blame_host(region, is_input ? "fill an input" : "keep an output");
}

static bool transfer_all(const Region *region, RegionAsk kind)
{
    for (size_t i = 0; i < region->buffer_count; i++) {
        if (region->buffers[i].ask == kind && !transfer(region, &region->buffers[i]))
            return false;
    }
    return true;
}

/* All but the wall clock. A thread's totals are exact only once it has left its core, which is a
 * moment after the kernel reports the stop. */
static RegionClocks read_clocks(const Region *region)
{
    usleep(SETTLING_MICROSECONDS);
    const SandboxReport *report = region->meter->report;
    clockid_t clock;
    return (RegionClocks){
        .cpu = clock_getcpuclockid(region->child, &clock) == 0 ? proc_clock_seconds(clock) : 0,
        .blocked = report->blocked_seconds,
        .parallel = report->parallel_seconds,
        .main_thread = proc_schedule(region->child),
        .waits = proc_waits(region->child)};
}

static void sample(const Region *region)
{
    Census census = proc_census(region->child, -1, CENSUS_LEADER);
    meter_sample(region->meter, &(Census){.runnable = 1, .cpu_seconds = census.cpu_seconds});
}

static bool start(Region *region)
{
    if (region->is_open || calls_done(region) == region->settings->calls)
        return refuse(region, REGION_STARTED_AGAIN, "");
    /* On the program's core the input lands in its cache, and no idle core has to wake. */
    if (region->meter->charges_cpu)
        sched_setaffinity(0, sizeof(cpu_set_t), &region->settings->cpus);
    if (!transfer_all(region, ASK_INPUT))
        return false;
    sample(region);
    region->at_start = read_clocks(region);
    region->is_open = true;
    return true;
}

/* As in meter.h. Samples miss a short sleep, but a lone thread's waits are counted: the stop is
 * one, and any other was a sleep. */
static RegionTimes times_between(const RegionClocks *from, const RegionClocks *to, bool charges_cpu)
{
    double wall = to->wall - from->wall;
    double cpu = larger(0, to->cpu - from->cpu);
    double others =
        larger(0, cpu - (to->main_thread.running_seconds - from->main_thread.running_seconds));
    double queued = to->main_thread.queued_seconds - from->main_thread.queued_seconds;
    double unexplained = larger(0, wall - cpu - larger(0, queued - others));
    double sampled = smaller(to->blocked - from->blocked, unexplained);
    bool slept_alone = others < 1e-6 && to->waits > from->waits + 1;
    double blocked = slept_alone ? unexplained : sampled;
    return (RegionTimes){.seconds = larger(charges_cpu ? cpu + blocked : wall, 1e-9),
                         .cpu = cpu,
                         .blocked = blocked,
                         .parallel =
                             smaller(wall, larger(to->parallel - from->parallel, cpu - wall))};
}

static bool stop(Region *region, double stopped_at)
{
    if (!region->is_open)
        return refuse(region, REGION_NOT_STARTED, "");
    sample(region);
    RegionClocks at_stop = read_clocks(region);
    at_stop.wall = stopped_at;
    if (!transfer_all(region, ASK_OUTPUT))
        return false;
    region->calls[region->meter->report->region.calls++] =
        times_between(&region->at_start, &at_stop, region->meter->charges_cpu);
    region->is_open = false;
    return true;
}

static bool carry_out(Region *region, RegionRequest *request, double stopped_at)
{
    switch (request->ask) {
    case ASK_INPUT:
    case ASK_OUTPUT: return grant(region, request);
    case ASK_START: return start(region);
    case ASK_STOP: return stop(region, stopped_at);
    default: return refuse(region, REGION_BAD_REQUEST, "");
    }
}

RegionStep region_serve(Region *region, pid_t child)
{
    double stopped_at = proc_clock_seconds(CLOCK_MONOTONIC);
    RegionRequest request = {0};
    region->child = child;
    /* Whoever else stopped it may resume it. */
    if (pread(region->memory, &request, sizeof request, 0) < 0 || request.ask == ASK_NOTHING)
        return REGION_NOT_ASKED;
    request.name[sizeof request.name - 1] = '\0';
    if (!carry_out(region, &request, stopped_at))
        return REGION_FAILED;
    uint64_t asked = request.ask;
    request.ask = ASK_NOTHING;
    request.calls_left = region->settings->calls - calls_done(region);
    if (pwrite(region->memory, &request, sizeof request, 0) != sizeof request) {
        refuse(region, REGION_BAD_REQUEST, "");
        return REGION_FAILED;
    }
    if (asked == ASK_START)
        region->at_start.wall = proc_clock_seconds(CLOCK_MONOTONIC);
    /* After every clock is read and every byte is moved. */
    if (!stayed_stopped(region))
        return REGION_FAILED;
    if (asked == ASK_STOP)
        return REGION_CALL_ENDED;
    kill(child, SIGCONT);
    return REGION_ANSWERED;
}

static int by_seconds(const void *a, const void *b)
{
    double first = ((const RegionTimes *)a)->seconds;
    double second = ((const RegionTimes *)b)->seconds;
    return (first > second) - (first < second);
}

void region_finish(Region *region)
{
    RegionReport *report = &region->meter->report->region;
    report->files = (unsigned)region->buffer_count;
    qsort(region->calls, report->calls, sizeof *region->calls, by_seconds);
    if (report->calls > 0)
        report->median = region->calls[report->calls / 2];
    if (!report->fault && report->calls < region->settings->calls)
        report->fault = region->is_open ? REGION_NOT_STOPPED
                        : report->calls ? REGION_TOO_FEW_CALLS
                                        : REGION_NEVER_STARTED;
    free(region->calls);
    free(region->buffers);
}
