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

/* A bomb runs into a limit. Any other bad end is a fault in perfgrade or in the host. */
static json_t *read_reply(const Job *job, const WorkerCall *call, GError **error)
{
    g_autoptr(json_t) reply = job_succeeded(job) ? json_from_bytes(job->out) : NULL;
    if (json_is_object(reply))
        return fault_from_json(reply, error) ? NULL : g_steal_pointer(&reply);
    g_autofree char *end = job_describe_end(job);
    gboolean is_bomb = job->report.end != SANDBOX_EXITED && job->report.end != SANDBOX_SIGNALLED &&
                       !job_may_be_disturbed(job);
    fault(error, is_bomb ? FAULT_STUDENT : FAULT_HOST, "%s could not be read: its reader %s",
          call->subject, end);
    fault_hint(
        error,
        is_bomb ? "The file is damaged or far too large. Make it again, and hand in the new one."
                : "Grade it again. If this repeats, check that programs may run in TMPDIR and that "
                  "perfgrade's libraries lie under /usr or /opt, or report it as a bug.");
    return NULL;
}

json_t *worker_call(Jail *jail, const WorkerCall *call, GError **error)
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
        .limits = call->limits ? *call->limits : limits,
    };
    g_autoptr(Job) job = job_run(jail, &spec, error);
    g_autoptr(json_t) reply = job ? read_reply(job, call, error) : NULL;
    if (!reply || (call->keep_in && !files_copy_tree(folder, call->keep_in, FILES_COPY, error)))
        return NULL;
    jail->layers = job->report.layers;
    return g_steal_pointer(&reply);
}
