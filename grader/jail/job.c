#include "grader/jail/job.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL_FD = 3, PASSED_DESCRIPTORS = 4 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(posix_spawn_file_actions_t, posix_spawn_file_actions_destroy)

static void add_option(GStrvBuilder *arguments, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add_option(GStrvBuilder *arguments, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *option = g_strdup_vprintf(format, values);
    va_end(values);
    g_strv_builder_add(arguments, option);
}

static GStrv environment_of(const Jail *jail, const JobSpec *spec)
{
    GStrv environment = spec->job_folder ? NULL : g_get_environ();
    if (spec->job_folder) {
        const char *home = spec->writable ? spec->writable : spec->directory;
        environment = g_environ_setenv(environment, "PATH", jail->search_path, TRUE);
        environment = g_environ_setenv(environment, "LANG", "C.UTF-8", TRUE);
        environment = g_environ_setenv(environment, "HOME", home, TRUE);
        environment = g_environ_setenv(environment, "TMPDIR", home, TRUE);
    }
    /* Open MPI's mpicc would complain of having no socket, and CMake takes that for its flags. */
    if (spec->policy == JOB_BUILD)
        environment = g_environ_setenv(environment, "OMPI_MCA_if", "^posix_ipv4,linux_ipv6", TRUE);
    if (spec->calls) {
        g_autofree char *descriptor = g_strdup_printf("%d", REGION_DESCRIPTOR);
        environment = g_environ_setenv(environment, "PERFGRADE_REGION", descriptor, TRUE);
    }
    for (Words setting = spec->environment; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    for (char **setting = environment; *setting; setting++) {
        g_autofree char *plain = *setting;
        *setting = g_strconcat(SANDBOX_ENVIRONMENT_PREFIX, plain, NULL);
    }
    return environment;
}

static void add_confinement(GStrvBuilder *arguments, const Jail *jail, const JobSpec *spec)
{
    static const char *const policies[] = {[JOB_RUN] = "run",
                                           [JOB_DIAGNOSE] = "diagnose",
                                           [JOB_BUILD] = "build",
                                           [JOB_UNPACK] = "unpack",
                                           [JOB_STAFF] = "staff"};
    add_option(arguments, "--policy=%s", policies[jail->unconfined ? JOB_STAFF : spec->policy]);
    if (spec->processes)
        add_option(arguments, "--processes");
    if (spec->ranks)
        add_option(arguments, "--ranks");
    if (spec->writable)
        add_option(arguments, "--write=%s", spec->writable);
    if (!spec->job_folder)
        return;
    add_option(arguments, "--uid=%u", spec->job_folder->uid);
    add_option(arguments, "--read=%s", spec->job_folder->path);
    add_option(arguments, "--write=/dev/null");
    if (spec->policy != JOB_UNPACK)
        add_option(arguments, "--scratch=%s/tmp-%08x", spec->job_folder->path, g_random_int());
    if (spec->cores_library)
        add_option(arguments, "--cores-library=%s", spec->cores_library);
    for (guint i = 0; i < jail->readable->len; i++)
        add_option(arguments, "--read=%s", (char *)jail->readable->pdata[i]);
}

static void add_limits(GStrvBuilder *arguments, const JobSpec *spec)
{
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    add_option(arguments, "--seconds=%s",
               g_ascii_dtostr(seconds, sizeof seconds, spec->limits.seconds));
    add_option(arguments, "--memory=%" G_GUINT64_FORMAT, spec->limits.memory);
    add_option(arguments, "--disk=%" G_GUINT64_FORMAT, spec->limits.disk);
    add_option(arguments, "--output=%" G_GUINT64_FORMAT, spec->limits.output);
    add_option(arguments, "--stack=%" G_GUINT64_FORMAT, spec->limits.stack);
    add_option(arguments, "--tasks=%u", spec->limits.processes);
    for (size_t cpu = 0; spec->cpus && cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, spec->cpus))
            add_option(arguments, "--cpu=%zu", cpu);
    }
}

static GStrv launcher_arguments(const Jail *jail, const JobSpec *spec)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(arguments, jail->launcher);
    add_option(arguments, "--control=%d", CONTROL_FD);
    add_option(arguments, "--dir=%s", spec->directory);
    add_confinement(arguments, jail, spec);
    add_limits(arguments, spec);
    if (spec->calls) {
        add_option(arguments, "--calls=%u", spec->calls);
        add_option(arguments, "--region-inputs=%s", spec->region_inputs);
        add_option(arguments, "--region-outputs=%s", spec->region_outputs);
    }
    g_strv_builder_add(arguments, "--");
    g_strv_builder_addv(arguments, (const char **)spec->command);
    return g_strv_builder_end(arguments);
}

static gboolean spawn(Job *job, const Jail *jail, const JobSpec *spec, const int *descriptors,
                      GError **error)
{
    g_auto(GStrv) environment = environment_of(jail, spec);
    g_auto(GStrv) arguments = launcher_arguments(jail, spec);
    g_auto(posix_spawn_file_actions_t) actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < PASSED_DESCRIPTORS; fd++)
        posix_spawn_file_actions_adddup2(&actions, descriptors[fd], fd);
    errno = posix_spawn(&job->launcher, jail->launcher, &actions, NULL, arguments, environment);
    return errno == 0 || fault_errno(error, "start", jail->launcher);
}

/* Files rather than pipes: a timed program must never wait for the grader to read. */
static int open_capture(const char *path, const JobFolder *job_folder, gboolean is_log)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | (is_log ? O_APPEND : 0) | O_CLOEXEC, 0600);
    if (fd >= 0 && job_folder && job_folder->uid &&
        fchown(fd, job_folder->uid, job_folder->uid) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

Job *job_new(const Jail *jail, const JobSpec *spec, GError **error)
{
    g_autoptr(Job) job = g_new0(Job, 1);
    job->limits = spec->limits;
    job->jail = jail;
    job->account = jail->account;
    job->capture_paths[0] = jail_private_path(jail, "stdout");
    job->capture_paths[1] = jail_private_path(jail, "stderr");
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
    job->control = ends[0];
    g_auto(Descriptor) control = ends[1];
    g_auto(Descriptor) in = open(spec->input ? spec->input : "/dev/null", O_RDONLY | O_CLOEXEC);
    g_auto(Descriptor) out =
        open_capture(job->capture_paths[0], spec->job_folder, spec->policy == JOB_BUILD);
    g_auto(Descriptor) err = open_capture(job->capture_paths[1], spec->job_folder,
                                          spec->policy != JOB_RUN && spec->policy != JOB_DIAGNOSE);
    if (control < 0 || in < 0 || out < 0 || err < 0) {
        fault_errno(error, "open the streams of", spec->command[0]);
        return NULL;
    }
    return spawn(job, jail, spec, (const int[]){in, out, err, control}, error)
               ? g_steal_pointer(&job)
               : NULL;
}

/* At the deadline it ends the command, whose supervisor then reports at once. */
static gboolean answers_in_time(const Job *job)
{
    double left = job->jail->deadline - host_seconds();
    int milliseconds = (int)CLAMP(ceil(1000 * left), 0, G_MAXINT);
    if (job->jail->deadline == 0 ||
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){job->control, POLLIN, 0}, 1, milliseconds)) != 0)
        return TRUE;
    shutdown(job->control, SHUT_WR);
    return FALSE;
}

/* Disk that a job only mapped is not seen while it runs, but is free again once it has ended. */
static gboolean filled_the_disk(const Job *job)
{
    return job->report.end == SANDBOX_HOST_FAULT && job->report.code == ENOSPC &&
           host_free_disk(job->jail->root) / 2 > job->limits.disk;
}

gboolean job_continue(Job *job, double until, GError **error)
{
    SandboxReport *report = &job->report;
    double before = report->own_seconds;
    gboolean is_heard = send(job->control, &until, sizeof until, MSG_NOSIGNAL) == sizeof until;
    gboolean is_in_time = !is_heard || answers_in_time(job);
    if (!is_heard ||
        TEMP_FAILURE_RETRY(recv(job->control, report, sizeof *report, 0)) != sizeof *report)
        return fault(error, FAULT_HOST, "The sandbox's supervisor was killed");
    if (job->account)
        *job->account += report->own_seconds - before;
    if (!is_in_time)
        return fault(error, FAULT_HOST, "The time for grading ran out");
    if (filled_the_disk(job))
        report->end = SANDBOX_OVER_DISK;
    if (report->end == SANDBOX_HOST_FAULT) {
        fault(error, FAULT_HOST, "The sandbox could not %s: %s", report->problem,
              g_strerror(report->code));
        if (strcmp(report->problem, SANDBOX_RANKS_PROBLEM) == 0)
            return fault_hint(error, "`ranks` needs network namespaces, which Gradescope and most "
                                     "containers lack. Grade on a target machine: see `perfgrade "
                                     "target --help`. On Ubuntu 24.04 only root has them.");
        if (strstr(report->problem, "ulimit"))
            return fault_hint(error,
                              "Start perfgrade from a shell in which that limit was not lowered.");
        return fault_hint(error,
                          "Run `perfgrade doctor` on this host. Jobs work in TMPDIR (by "
                          "default /var/tmp), which needs room, and must be open to all users.");
    }
    return report->end == SANDBOX_PAUSED || ((job->out = files_map(job->capture_paths[0], error)) &&
                                             (job->err = files_map(job->capture_paths[1], error)));
}

Job *job_run(const Jail *jail, const JobSpec *spec, GError **error)
{
    g_autoptr(Job) job = job_new(jail, spec, error);
    return job && job_continue(job, INFINITY, error) ? g_steal_pointer(&job) : NULL;
}

void job_free(Job *job)
{
    if (job->control >= 0) {
        shutdown(job->control, SHUT_RDWR);
        close(job->control);
    }
    if (job->launcher > 0)
        TEMP_FAILURE_RETRY(waitpid(job->launcher, NULL, 0));
    for (size_t i = 0; i < G_N_ELEMENTS(job->capture_paths); i++) {
        unlink(job->capture_paths[i]);
        g_free(job->capture_paths[i]);
    }
    g_bytes_unref(job->out);
    g_bytes_unref(job->err);
    g_free(job);
}

RegionTimes job_times(const Job *job)
{
    const SandboxReport *report = &job->report;
    return report->region.calls ? report->region.median
                                : (RegionTimes){report->own_seconds, report->cpu_seconds,
                                                report->blocked_seconds, report->parallel_seconds};
}

gboolean job_succeeded(const Job *job)
{
    return job->report.end == SANDBOX_EXITED && job->report.code == 0;
}

gboolean job_may_be_disturbed(const Job *job)
{
    const SandboxReport *report = &job->report;
    /* A shell reports its child's signal in its own status. */
    int number = report->end == SANDBOX_EXITED ? report->code - 128 : report->code;
    switch (report->end) {
    case SANDBOX_NOT_EXECUTABLE: return TRUE;
    case SANDBOX_OVER_TIME: return report->blocked_seconds > report->own_seconds / 2;
    case SANDBOX_EXITED:
    case SANDBOX_SIGNALLED:
        return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP ||
               number == SIGQUIT || number == SIGXCPU || number == SIGBUS;
    default: return FALSE;
    }
}

static char *describe_size_limit(const char *name, guint64 limit)
{
    g_autofree char *size = text_size(limit);
    return g_strdup_printf("went over the %s limit of %s", name, size);
}

static char *describe_signal(int number)
{
    if (number == SIGSYS)
        return g_strdup(
            "made a system call of another architecture, as programs built with -m32 do");
    if (number == SIGXFSZ)
        return g_strdup("made a file or an output larger than the disk and output limits");
    if (number == SIGKILL)
        return g_strdup("was killed (SIGKILL), most likely for using all of the machine's memory");
    const char *name = sigabbrev_np(number);
    return g_strdup_printf("crashed with SIG%s (%s)", name ? name : "RT", g_strsignal(number));
}

char *job_describe_end(const Job *job)
{
    int code = job->report.code;
    switch (job->report.end) {
    case SANDBOX_SIGNALLED: return describe_signal(code);
    case SANDBOX_OVER_TIME:
        return g_strdup_printf("went over the time limit of %g s", job->limits.seconds);
    case SANDBOX_OVER_MEMORY: return describe_size_limit("memory", job->limits.memory);
    case SANDBOX_OVER_DISK: return describe_size_limit("disk", job->limits.disk);
    case SANDBOX_OVER_OUTPUT: return describe_size_limit("output", job->limits.output);
    case SANDBOX_OVER_PROCESSES:
        return g_strdup_printf("went over the limit of %u processes and threads",
                               job->limits.processes);
    case SANDBOX_BROKE_REGION: return g_strdup("misused perfgrade.h");
    case SANDBOX_NOT_EXECUTABLE:
        return g_strdup_printf("could not be started (%s)", g_strerror(code));
    default: return g_strdup_printf("exited with status %d", code);
    }
}
