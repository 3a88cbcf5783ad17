#include "grader/timing/compare.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/text.h"
#include "grader/timing/pair.h"

#include <math.h>

enum { QUOTED_LINES = 8, LEAST_PAIRS_ON_A_BUDGET = 3 };

static const double default_budget = 2.5;
static const double settled_width = 1.01; /* high over low */

static const Limits no_limits = {.seconds = 1e6,
                                 .memory = 1ULL << 50,
                                 .processes = 1 << 20,
                                 .disk = 1ULL << 50,
                                 .output = 4ULL << 30};

typedef struct {
    const CompareRequest *request;
    Jail *jail;
    GStrv commands[2];
    GBytes *first_outputs[2];
    gboolean parallel;
} Comparer;

static void comparer_clear(Comparer *comparer)
{
    for (size_t side = 0; side < 2; side++) {
        g_strfreev(comparer->commands[side]);
        g_bytes_unref(comparer->first_outputs[side]);
    }
    g_clear_pointer(&comparer->jail, jail_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparer, comparer_clear)

static gboolean needs_shell(const char *command)
{
    return g_regex_match_simple("[|&;<>()$`*?~\\n]|^\\s*\\w+=", command, G_REGEX_RAW, 0);
}

/* If either command needs a shell both get one, so that its cost favours neither. */
static GStrv parse_command(const CompareRequest *request, Side side, GError **error)
{
    const char *typed = request->commands[side];
    if (needs_shell(request->commands[0]) || needs_shell(request->commands[1]))
        return g_strdupv((char *[]){"/bin/sh", "-c", (char *)typed, NULL});
    g_auto(GStrv) words = NULL;
    char *program =
        g_shell_parse_argv(typed, NULL, &words, NULL) ? g_find_program_in_path(words[0]) : NULL;
    if (!program) {
        fault(error, FAULT_STUDENT, "`%s` does not start with a program that can be run", typed);
        fault_hint(error,
                   "Quote each command as a whole, and put ./ before a program in this folder.");
        return NULL;
    }
    g_free(words[0]);
    words[0] = program;
    return g_steal_pointer(&words);
}

static void *start_side(PairSpec *spec, Side side, const cpu_set_t *cpus, Job **job, GError **error)
{
    const Comparer *comparer = spec->data;
    JobSpec job_spec = {.policy = JOB_STAFF,
                        .command = (Words)comparer->commands[side],
                        .directory = ".",
                        .cpus = cpus,
                        .limits = no_limits};
    return *job = job_new(comparer->jail, &job_spec, error);
}

/* The first pair has every core, to show whether either command uses more than one. A shell and
 * its child are runnable together for a moment, and that is not parallel work. */
static void learn_cores(PairSpec *spec, const SandboxReport *report, double *cost)
{
    Comparer *comparer = spec->data;
    comparer->parallel |= report->parallel_seconds > 0.01 + report->wall_seconds / 10 ||
                          report->cpu_seconds > 0.002 + 1.2 * report->wall_seconds;
    if (comparer->parallel)
        return;
    *cost = fmin(report->cpu_seconds + report->blocked_seconds, report->wall_seconds);
    if (comparer->first_outputs[0] && comparer->first_outputs[1])
        spec->request.cores[0] = spec->request.cores[1] = 1;
}

static gboolean judge_side(PairSpec *spec, Side side, void *run, double *cost, GError **error)
{
    Comparer *comparer = spec->data;
    const Job *job = run;
    if (!job_succeeded(job)) {
        g_autofree char *end = job_describe_end(job);
        g_autofree char *excerpt = text_excerpt(job->err, NULL, QUOTED_LINES);
        fault(error, FAULT_STUDENT, "`%s` %s%s%s", comparer->request->commands[side], end,
              *excerpt ? "\n" : "", excerpt);
        return fault_hint(
            error,
            "Only commands that succeed can be compared. Add `|| true` if that status is right.");
    }
    /* Unconfined commands share one folder, and must not have files half written at once. */
    if (job->report.written_bytes > g_bytes_get_size(job->out) + g_bytes_get_size(job->err))
        spec->may_take_turns = FALSE;
    if (comparer->first_outputs[side])
        return TRUE;
    comparer->first_outputs[side] = g_bytes_ref(job->out);
    if (!comparer->request->cores)
        learn_cores(spec, &job->report, cost);
    return TRUE;
}

static gboolean is_settled(const GPtrArray *all, const void *data G_GNUC_UNUSED)
{
    Estimate estimate = series_estimate(all, 0);
    return estimate.high <= estimate.low * settled_width && !series_is_crowded(all);
}

GPtrArray *compare_commands(const CompareRequest *request, CompareResult *result, GError **error)
{
    g_auto(Comparer) comparer = {.request = request};
    if (!(comparer.commands[0] = parse_command(request, SIDE_REFERENCE, error)) ||
        !(comparer.commands[1] = parse_command(request, SIDE_SUBMISSION, error)) ||
        !(comparer.jail = jail_new(error)))
        return NULL;
    unsigned cores = request->cores ? request->cores : host_cores();
    PairSpec spec = {.start = start_side,
                     .judge = judge_side,
                     .release = (GDestroyNotify)job_free,
                     .data = &comparer,
                     .request = {.cores = {cores, cores}, .enough = INFINITY},
                     .tries_cores = !request->cores,
                     .may_take_turns = TRUE};
    g_autoptr(GPtrArray) all = series_new_list();
    series_add(all, "", 0, 1);
    SeriesOptions options = {
        .budget = request->budget > 0 ? request->budget : default_budget,
        .least_pairs = request->budget > 0 ? LEAST_PAIRS_ON_A_BUDGET : 0,
        .is_settled = is_settled,
    };
    if (!pair_measure_series(&spec, all, &options, error))
        return NULL;
    GBytes *const *outputs = comparer.first_outputs;
    gboolean same = g_bytes_get_size(outputs[0]) + g_bytes_get_size(outputs[1]) == 0 ||
                    g_bytes_equal(outputs[0], outputs[1]);
    *result = (CompareResult){spec.request.cores[0], is_settled(all, NULL), same};
    return g_steal_pointer(&all);
}
