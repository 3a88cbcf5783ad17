#include "grader/jail/network.h"

#include "grader/jail/job.h"

gboolean network_probe(Jail *jail, GError **error)
{
    g_autoptr(JobFolder) folder = job_folder_new(jail, error);
    JobSpec spec = {
        .policy = JOB_RUN,
        .job_folder = folder,
        .command = (const char *const[]){"/bin/true", NULL},
        .directory = "/",
        .ranks = TRUE,
        .limits = {.seconds = 60, .memory = 1 << 30, .processes = 16, .disk = 1 << 20},
    };
    g_autoptr(Job) job = folder ? job_run(jail, &spec, error) : NULL;
    return job != NULL;
}
