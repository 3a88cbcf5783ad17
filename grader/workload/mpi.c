#include "grader/workload/mpi.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/jail/network.h"

enum { QUOTED_LINES = 8 };

typedef struct {
    const char *launcher;
    const char *library; /* as a program names it */
    Words options;
    Words environment;
} Implementation;

/* Looking for a cluster's hardware would take most of a short run. */
#define NO_DEVICE_SEARCH \
    "HWLOC_COMPONENTS=-pci,-linuxio,-opencl,-gl,-cuda,-nvml,-rsmi,-levelzero", \
        "HWLOC_PLUGINS_PATH=/dev/null"

/* Messages go through shared memory. The other ways are slow to start, or need refused calls. */
static const char *const open_mpi_environment[] = {
    NO_DEVICE_SEARCH,
    "OMPI_MCA_plm=isolated",
    "OMPI_MCA_pml=ob1",
    "OMPI_MCA_btl=self,vader",
    "OMPI_MCA_osc=sm,pt2pt",
    "OMPI_MCA_btl_vader_single_copy_mechanism=none",
    "OMPI_MCA_odls_base_sigkill_timeout=0",
    "OMPI_MCA_orte_base_help_aggregate=0", /* or the ranks' error messages are lost */
    "OMPI_MCA_orte_tmpdir_base=/tmp",
    "PMIX_MCA_gds=hash",
    /* It leaks by itself, from plug-ins that are unloaded before a suppression could name them. */
    "ASAN_OPTIONS=detect_leaks=0",
    NULL,
};

static const char *const mpich_environment[] = {
    NO_DEVICE_SEARCH,
    "UCX_TLS=self,posix",
    "UCX_POSIX_USE_PROC_LINK=n",
    "UCX_MODULES=^ib,rdmacm,cma,fuse",
    "UCX_VFS_ENABLE=n",
    "UCX_LOG_FILE=stderr",
    "UCX_LOG_LEVEL=error", /* it warns that it cannot wake other ranks, which poll anyway */
    NULL,
};

/* Debian's default comes first. The sandbox has already chosen the cores. */
static const Implementation implementations[] = {
    {"mpiexec.openmpi", "libmpi.so.40",
     (const char *const[]){"--oversubscribe", "--bind-to", "none", NULL}, open_mpi_environment},
    {"mpiexec.mpich", "libmpich.so.12", (const char *const[]){"-launcher", "fork", NULL},
     mpich_environment},
};

unsigned mpi_ranks(const Workload *workload)
{
    return workload->has_rank_per_core ? workload->cores : workload->ranks;
}

const Workload *mpi_first_workload(const Rubric *rubric)
{
    for (guint i = 0; i < rubric->workloads->len; i++) {
        const Workload *workload = rubric->workloads->pdata[i];
        if (workload->ranks)
            return workload;
    }
    return NULL;
}

/* Among those that are installed, so that no program can make the host seem to lack one. */
static const Implementation *choose(const Jail *jail, const char *program)
{
    g_autoptr(GBytes) bytes = program ? files_map(program, NULL) : NULL;
    const Implementation *chosen = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(implementations); i++) {
        g_autofree char *path = jail_find_program(jail, implementations[i].launcher, NULL);
        if (path && bytes && run_program_names(bytes, implementations[i].library))
            return &implementations[i];
        if (path && !chosen)
            chosen = &implementations[i];
    }
    return chosen ? chosen : implementations;
}

gboolean mpi_probe(Jail *jail, GError **error)
{
    g_autofree char *launcher = jail_find_program(jail, choose(jail, NULL)->launcher, error);
    return launcher && network_probe(jail, error);
}

gboolean mpi_add_launcher(GStrvBuilder *command, const Run *run, GError **error)
{
    const Implementation *chosen = choose(run->context.jail, run->artifact);
    g_autofree char *path = jail_find_program(run->context.jail, chosen->launcher, error);
    g_autofree char *count = g_strdup_printf("%u", mpi_ranks(run->context.workload));
    if (!path)
        return FALSE;
    g_strv_builder_add_many(command, path, "-n", count, NULL);
    g_strv_builder_addv(command, (const char **)chosen->options);
    return TRUE;
}

char *mpi_plain_launcher(const Run *run)
{
    gboolean is_open_mpi = choose(run->context.jail, run->artifact) == implementations;
    return g_strdup_printf("mpiexec%s -n %u", is_open_mpi ? " --oversubscribe" : "",
                           mpi_ranks(run->context.workload));
}

GStrv mpi_environment(const Run *run)
{
    const Workload *workload = run->context.workload;
    unsigned ranks = mpi_ranks(workload);
    unsigned threads = MAX(workload->cores / ranks, 1);
    g_autofree char *openmp = g_strdup_printf("OMP_NUM_THREADS=%u", threads);
    g_autofree char *rayon = g_strdup_printf("RAYON_NUM_THREADS=%u", threads);
    /* Open MPI would go by the host's cores, and not by the run's. */
    g_autofree char *yields =
        g_strdup_printf("OMPI_MCA_mpi_yield_when_idle=%d", ranks > workload->cores);
    return words_join(choose(run->context.jail, run->artifact)->environment,
                      (const char *const[]){openmp, rayon, yields, NULL});
}

/* MPICH's launcher reports on standard output. */
static char *find_in_output(const Job *job, const char *pattern)
{
    char *found = text_capture(job->err, pattern);
    return found ? found : text_capture(job->out, pattern);
}

static char *in_rank(const char *deed, const char *rank)
{
    return rank ? g_strdup_printf("%s in rank %s", deed, rank)
                : g_strdup_printf("%s in one of its ranks", deed);
}

/* A rank can print these words too, but that changes only the message about its own failure. */
static char *describe_failure(const Job *job)
{
    g_autofree char *aborter = find_in_output(
        job, "(?:MPI_ABORT was invoked on rank|called MPI_Abort\\(.*\\) - process) (\\d{1,6})");
    if (aborter)
        return in_rank("called MPI_Abort", aborter);
    g_autofree char *call = find_in_output(
        job, "(?:An error occurred in|Fatal error in) (?:internal_|P?MPI_)(\\w{1,40})");
    if (call)
        return g_strdup_printf("was stopped by an error in MPI_%s", call);
    /* MPICH may name the signal with which it ended the other ranks. */
    g_autofree char *number =
        find_in_output(job, "(?|(?:exited on|Caught) signal (\\d{1,2})\\b|EXIT CODE: "
                            "(6|8|11)\\b|EXIT STRING: .*\\(signal (?!9|15)(\\d{1,2})\\))");
    g_autofree char *rank = find_in_output(job, "process rank (\\d{1,6}) with");
    if (number) {
        Job ended = {.report = {.end = SANDBOX_SIGNALLED, .code = (int)strtol(number, NULL, 10)}};
        g_autofree char *deed = job_describe_end(&ended);
        return in_rank(deed, rank);
    }
    g_autofree char *improper = find_in_output(job, "(exiting improperly)");
    if (improper)
        return in_rank("ended without MPI_Finalize", rank);
    g_autofree char *end = job_describe_end(job);
    return g_strdup_printf("failed in one of its ranks, and mpiexec %s", end);
}

gboolean mpi_explain_end(const Run *run, GError **error)
{
    const Job *job = run->job;
    SandboxEnd end = job->report.end;
    if (end != SANDBOX_OVER_TIME && end != SANDBOX_EXITED && end != SANDBOX_SIGNALLED)
        return FALSE;
    gboolean is_late = end == SANDBOX_OVER_TIME;
    g_autofree char *detail = is_late ? job_describe_end(job) : describe_failure(job);
    g_autofree char *excerpt = is_late ? NULL : text_excerpt(job->err, "\\A", QUOTED_LINES);
    run_fail(run,
             (Failure){.cause = is_late ? CAUSE_RANKS_OVER_TIME : CAUSE_RANK_FAILED,
                       .detail = detail,
                       .quote = excerpt,
                       .is_transient = !is_late || job_may_be_disturbed(job)},
             error);
    return TRUE;
}
