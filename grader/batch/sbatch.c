#include "grader/batch/sbatch.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/jail/jail.h"

enum { MOST_FAILED_POLLS = 20 };

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first group of `pattern` in the answer, or "". Slurm and sites add lines of their own. */
static char *ask_slurm(Words command, const char *pattern, GError **error)
{
    g_autofree char *program = g_find_program_in_path(*command);
    g_autofree char *answer = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!program)
        jail_program_missing("sbatch", error);
    else if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &answer,
                          &complaint, &status, error) &&
             status != 0)
        fault(error, FAULT_HOST, "%s failed: %s", *command, g_strstrip(complaint));
    if (!answer || status != 0)
        return NULL;
    g_autoptr(GBytes) text = g_bytes_new(answer, strlen(answer) + 1);
    char *found = pattern ? text_capture(text, pattern) : NULL;
    return found ? found : g_strdup("");
}

/* "" once it has left the queue. */
static char *partitions_of(const SbatchJob *job, GError **error)
{
    return ask_slurm(
        COMMAND("squeue", "--noheader", "--format=in %P", "--jobs", job->id, job->cluster_option),
        "^in (\\S+)", error);
}

/* A partition with OverSubscribe=FORCE puts other jobs on a node in spite of --exclusive. */
static gboolean check_exclusive(const SbatchJob *job, GError **error)
{
    g_autofree char *partitions = partitions_of(job, error);
    g_autofree char *shared =
        partitions ? ask_slurm(COMMAND("sinfo", "--noheader", "--format=%R %h", "--partition",
                                       partitions, job->cluster_option),
                               "^(\\S+) FORCE(?!:1$)", error)
                   : NULL;
    if (!shared || !*shared)
        return shared != NULL;
    fault(error, FAULT_STAFF,
          "The partition %s has OverSubscribe=FORCE, so other jobs would disturb the timings",
          shared);
    return fault_hint(error, "Give another with --partition, or add --oversubscribe to accept it.");
}

static gboolean has_option(Words options, const char *pattern)
{
    g_autofree char *all = g_strjoinv("\n", (char **)(options ? options : COMMAND("")));
    return g_regex_match_simple(pattern, all, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static SbatchJob *submit(Words command, Words ours, Words options, GError **error)
{
    g_autoptr(GString) wrap = g_string_new("--wrap=exec");
    for (Words word = command; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(wrap, " %s", quoted);
    }
    g_string_append(wrap, " \"$SLURM_ARRAY_TASK_ID\"");
    g_auto(GStrv) start = words_join(ours, options);
    g_auto(GStrv) whole = words_join((Words)start, COMMAND("--parsable", "--hold", wrap->str));
    g_autofree char *answer = ask_slurm((Words)whole, "^(\\d+(;\\S+)?)\\s", error);
    if (answer && !*answer)
        fault(error, FAULT_HOST, "sbatch printed no job id");
    if (!answer || !*answer)
        return NULL;
    const char *cluster = strchr(answer, ';');
    SbatchJob *job = g_new0(SbatchJob, 1);
    job->id = g_strndup(answer, strcspn(answer, ";"));
    job->cluster_option = cluster ? g_strconcat("--clusters=", cluster + 1, NULL) : NULL;
    return job;
}

SbatchJob *sbatch_submit(Words command, unsigned members, const char *folder, Words options,
                         GError **error)
{
    gboolean shares = has_option(options, "^(--oversubscribe|-s)$");
    gboolean sets_memory = has_option(options, "^--mem(=|$|-per-)") ||
                           g_getenv("SBATCH_MEM_PER_NODE") || g_getenv("SBATCH_MEM_PER_CPU") ||
                           g_getenv("SBATCH_MEM_PER_GPU");
    g_autofree char *array = g_strdup_printf("--array=0-%u", members - 1);
    /* --exclusive gives all of a node's cores, but only --mem=0 gives its memory. A job that
     * shares its node asks for neither. */
    g_autoptr(SbatchJob) job =
        submit(command,
               COMMAND("sbatch", "--job-name=perfgrade", "--nodes=1", array, "--chdir", folder,
                       shares ? NULL : "--exclusive", sets_memory ? NULL : "--mem=0"),
               options, error);
    if (!job)
        return NULL;
    /* Only Slurm knows which partition the job went to, so it is held until that is checked. */
    g_autofree char *released =
        shares || check_exclusive(job, error)
            ? ask_slurm(COMMAND("scontrol", "release", job->id, job->cluster_option), NULL, error)
            : NULL;
    if (released)
        return g_steal_pointer(&job);
    g_free(ask_slurm(COMMAND("scancel", job->id, job->cluster_option), NULL, NULL));
    return NULL;
}

void sbatch_job_free(SbatchJob *job)
{
    g_free(job->id);
    g_free(job->cluster_option);
    g_free(job);
}

/* Slurm forgets a job some time after its end, and then calls its id invalid. */
gboolean sbatch_is_queued(SbatchJob *job)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *partitions = partitions_of(job, &error);
    job->failed_polls = partitions ? 0 : job->failed_polls + 1;
    return partitions
               ? *partitions != '\0'
               : !strstr(error->message, "Invalid job id") && job->failed_polls < MOST_FAILED_POLLS;
}

char *sbatch_describe_nodes(Words options)
{
    GString *text = g_string_new("slurm");
    for (; options && *options; options++) {
        if (!g_regex_match_simple("^(-[pCwM]|--(partition|constraint|nodelist|clusters?)\\b)",
                                  *options, G_REGEX_RAW, 0))
            continue;
        gboolean takes_next = options[1] && *options[1] != '-';
        g_string_append_printf(text, " %s%s%s", *options, takes_next ? "=" : "",
                               takes_next ? options[1] : "");
    }
    return g_string_free(text, FALSE);
}
