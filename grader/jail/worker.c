#include "grader/jail/worker.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"

#include <sys/stat.h>

#ifdef __SANITIZE_ADDRESS__
#define WORKER_POLICY JOB_DIAGNOSE
#else
#define WORKER_POLICY JOB_UNPACK
#endif

static const Limits limits = {
    .seconds = 120, .memory = 1ULL << 30, .processes = 16, .disk = 1ULL << 30, .output = 16 << 20};

char *worker_file(size_t index)
{
    return g_strdup_printf("../%zu", index);
}

char *worker_program(const char *task)
{
    g_autofree char *relative = g_strconcat("libexec/perfgrade/perfgrade-", task, NULL);
    return host_installed_path(relative);
}

/* The installed one may be out of its reach. */
static char *bring_program(const JobFolder *job_folder, const char *task, GError **error)
{
    g_autofree char *installed = worker_program(task);
    g_autofree char *program = g_strconcat(job_folder->path, "/perfgrade-", task, NULL);
    if (files_share(installed, program, error))
        return g_steal_pointer(&program);
    fault_hint(error, "Install perfgrade again: bin/ and libexec/ belong side by side.");
    return NULL;
}

static gboolean copy_in_files(const JobFolder *job_folder, const WorkerCall *call,
                              const char *folder, GError **error)
{
    for (size_t i = 0; i < words_count(call->files); i++) {
        g_autofree char *path = g_strdup_printf("%s/%zu", job_folder->path, i);
        if (!(g_file_test(call->files[i], G_FILE_TEST_IS_DIR)
                  ? files_copy_tree(call->files[i], path, FILES_SHARE, error)
                  : files_share(call->files[i], path, error)))
            return FALSE;
    }
    g_autofree char *request = g_build_filename(job_folder->path, "request", NULL);
    if (mkdir(folder, 0755) != 0 ||
        json_dump_file(call->request ? call->request : json_null(), request, JSON_ENCODE_ANY) != 0)
        return fault_errno(error, "write in", job_folder->path);
    return job_folder_hand_over(job_folder, folder, error);
}

static gboolean has_crashed(const Job *job)
{
    return !job_succeeded(job) &&
           (job->report.end == SANDBOX_EXITED || job->report.end == SANDBOX_SIGNALLED ||
            job_may_be_disturbed(job));
}

static gboolean blame_file(const WorkerCall *call, const char *end, GError **error)
{
    fault(error, FAULT_STUDENT, "%s could not be read: its reader %s", call->subject, end);
    return fault_hint(
        error, "The file is damaged or far too large. Make it again, and hand in the new one.");
}

/* Sets `*crash` to how the worker ended, in place of `error`, if it crashed. */
static json_t *call_once(Jail *jail, const WorkerCall *call, char **crash, GError **error)
{
    g_autoptr(JobFolder) job_folder = job_folder_new(jail, error);
    g_autofree char *folder = job_folder ? g_build_filename(job_folder->path, "work", NULL) : NULL;
    g_autofree char *program = job_folder ? bring_program(job_folder, call->task, error) : NULL;
    if (!program || !copy_in_files(job_folder, call, folder, error))
        return NULL;
    JobSpec spec = {
        .policy = WORKER_POLICY,
        .job_folder = job_folder,
        .command = (const char *const[]){program, "../request", NULL},
        /* A large profile's heap costs a sixth of its time in page faults otherwise. */
        .environment = (const char *const[]){"GLIBC_TUNABLES=glibc.malloc.hugetlb=1", NULL},
        .writable = folder,
        .directory = folder,
        .input = call->input,
        .processes = call->processes,
        .limits = call->limits ? *call->limits : limits,
    };
    g_autoptr(Job) job = job_run(jail, &spec, error);
    if (!job)
        return NULL;
    g_autoptr(json_t) reply = job_succeeded(job) ? json_from_bytes(job->out) : NULL;
    g_autofree char *end = json_is_object(reply) ? NULL : job_describe_end(job);
    if (end && has_crashed(job))
        *crash = g_steal_pointer(&end);
    else if (end)
        blame_file(call, end, error);
    if (!json_is_object(reply) || fault_from_json(reply, error) ||
        (call->keep_in && !files_copy_tree(folder, call->keep_in, FILES_COPY, error)))
        return NULL;
    jail->layers = job->report.layers;
    return g_steal_pointer(&reply);
}

static gboolean works_on_empty_files(Jail *jail, const WorkerCall *call)
{
    g_autofree char *empty = jail_private_path(jail, "empty");
    g_autofree const char **files = g_new0(const char *, words_count(call->files) + 1);
    for (size_t i = 0; i < words_count(call->files); i++)
        files[i] = empty;
    g_autofree char *crash = NULL;
    g_autoptr(GError) error = NULL;
    WorkerCall control = {call->task, call->subject, call->request, empty,
                          files,      call->limits,  NULL,          call->processes};
    if (files_write(empty, "", 0, &error))
        json_decref(call_once(jail, &control, &crash, &error));
    return !crash && (!error || fault_kind(error) == FAULT_STUDENT);
}

json_t *worker_call(Jail *jail, const WorkerCall *call, GError **error)
{
    g_autofree char *first = NULL;
    g_autofree char *second = NULL;
    json_t *reply = call_once(jail, call, &first, error);
    if (first)
        reply = call_once(jail, call, &second, error);
    if (second && works_on_empty_files(jail, call)) {
        blame_file(call, second, error);
    } else if (second) {
        fault(error, FAULT_HOST, "%s could not be read: its reader %s", call->subject, second);
        fault_hint(error, "Set TMPDIR to a folder in which programs may run, and install "
                          "perfgrade's libraries under /usr or /opt.");
    }
    return reply;
}
