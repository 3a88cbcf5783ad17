#include "grader/authoring/answers.h"

#include "grader/authoring/findings.h"
#include "grader/base/fault.h"
#include "grader/measure/prepare.h"
#include "grader/workload/elements.h"
#include "grader/workload/judge.h"
#include "grader/workload/lines.h"
#include "grader/workload/placeholders.h"

#include <math.h>

/* An answer that fails under each of the first few seeds is tried under no more. */
enum { REPEATS = 2, FEW_SEEDS = 2, SEEDS = 8, ALL_SEEDS = (1 << SEEDS) - 1, MORE_THAN_CHANCE = 2 };

static const double near_miss = 1e-3;

static GPtrArray *new_outputs(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

/* The output with every number made 0. Sets `*changed` if that changes a line that is compared. */
static GBytes *with_zeros(const OutputRules *rules, GBytes *output, gboolean *changed)
{
    if (rules->type) {
        gsize size = g_bytes_get_size(output);
        GBytes *zeros = g_bytes_new_take(g_malloc0(size), size);
        *changed |= !g_bytes_equal(zeros, output);
        return zeros;
    }
    GString *zeroed = g_string_new("");
    LineReader all = text_lines(output);
    for (Span rest = {all.at, (size_t)(all.end - all.at)}; rest.length > 0;) {
        double number = 0;
        if (lines_take_number(&rest, &number)) {
            g_string_append_c(zeroed, '0');
        } else {
            g_string_append_c(zeroed, *rest.start++);
            rest.length--;
        }
    }
    GBytes *result = g_string_free_to_bytes(zeroed);
    OutputRules exact = {
        .keep = rules->keep, .ignore = rules->ignore, .absolute_tolerance = G_MINDOUBLE};
    g_autoptr(Difference) difference = difference_in_lines(&exact, result, output);
    *changed |= difference != NULL;
    return result;
}

/* Fails if the fake outputs pass, or if judging them meets an error. */
static gboolean refuses(Lab *lab, const Run *run, const GPtrArray *fakes, const char *what,
                        GError **error)
{
    const Workload *workload = run->context.workload;
    const GPtrArray *expected = NULL;
    g_autoptr(GError) verdict = NULL;
    if (lab_expected(lab, workload, &expected, &verdict) &&
        lab_judge_outputs(lab, run, fakes, expected, &verdict)) {
        fault(error, FAULT_STAFF, "On workload %s, %s passes", workload->name, what);
        return fault_hint(error, "Compare more of the output, or lower the tolerance.");
    }
    return fault_kind(verdict) == FAULT_STUDENT || fault_repeat(error, verdict);
}

static gboolean record(Lab *lab, const Run *run, Answer *answer, GError **error)
{
    answer->outputs = judge_collect(run, error);
    if (!answer->outputs)
        return FALSE;
    answer->streams[0] = g_bytes_ref(run->job->out);
    answer->streams[1] = g_bytes_ref(run->job->err);
    answer->starter_seconds = run->job->report.wall_seconds;
    answer->starter_is_right = !lab->solution;
    g_autoptr(GPtrArray) empty = new_outputs();
    g_autoptr(GPtrArray) zeros = new_outputs();
    gboolean has_numbers = FALSE;
    for (guint i = 0; i < answer->outputs->len; i++) {
        g_ptr_array_add(empty, g_bytes_new("", 0));
        g_ptr_array_add(
            zeros, with_zeros(&answer->workload.compare, answer->outputs->pdata[i], &has_numbers));
    }
    answer->zeros = has_numbers ? g_steal_pointer(&zeros) : NULL;
    return refuses(lab, run, empty, "an empty output", error) &&
           (!has_numbers || refuses(lab, run, answer->zeros, "an output of zeros", error));
}

static Project *reference_of(const Lab *lab)
{
    return lab->solution ? lab->solution : lab->starter;
}

static void judge_comparison(Lab *lab, Answer *answer, const char *name, json_t *findings)
{
    g_autoptr(GError) error = NULL;
    /* The run that gave the expected output counts as one. */
    const Workload *workload = &answer->workload;
    gboolean has_run = judge_needs_expected(workload) && !workload->expect.standard_output;
    for (int repeat = 0; repeat < REPEATS - has_run; repeat++) {
        g_autoptr(Run) run = project_run(reference_of(lab), workload, &error);
        if (run && !lab_judge(lab, run, &error) && fault_kind(error) == FAULT_STUDENT) {
            g_prefix_error(&error, "The reference does not repeat itself: ");
            fault_hint(&error, "Leave times and addresses out with `compare.keep`, or set a "
                               "`tolerance` or `unordered`.");
        }
        if (!run || error || (repeat == 0 && !record(lab, run, answer, &error)))
            break;
    }
    g_autofree char *success =
        g_strdup_printf("%s: the reference repeats itself, and %s output fails", name,
                        answer->zeros ? "empty or zeroed" : "empty");
    findings_add_outcome(findings, "workload", FINDING_SHORT, success, error);
}

/* The words and numbers of the lines that are compared, in lower case. */
static GBytes *without_layout(const OutputRules *rules, GBytes *output)
{
    GString *words = g_string_new("");
    LineReader lines = text_lines(output);
    for (Span line; text_next_line(&lines, &line);) {
        g_autoptr(GBytes) alone = g_bytes_new_static(line.start, line.length);
        while (line.length > 0 && difference_keeps_any_line(rules, alone)) {
            double number = 0;
            if (lines_take_number(&line, &number)) {
                g_string_append_printf(words, " %.17g\n", number);
                continue;
            }
            if (g_ascii_isalpha(*line.start))
                g_string_append_c(words, g_ascii_tolower(*line.start));
            line = (Span){line.start + 1, line.length - 1};
        }
    }
    return g_string_free_to_bytes(words);
}

static gboolean is_near_miss(const Answer *answer, const Run *run)
{
    const OutputRules *rules = &answer->workload.compare;
    OutputRules loose = {.tolerance = fmax(near_miss, 10 * rules->tolerance),
                         .absolute_tolerance = 10 * rules->absolute_tolerance,
                         .unordered = rules->unordered};
    g_autoptr(GPtrArray) outputs = judge_collect(run, NULL);
    for (guint i = 0; outputs && i < outputs->len; i++) {
        if (rules->type) {
            loose.type = rules->type;
            g_autoptr(Difference) far = elements_compare(
                &loose, answer->workload.calls, outputs->pdata[i], answer->outputs->pdata[i]);
            if (far)
                return FALSE;
            continue;
        }
        g_autoptr(GBytes) ours = without_layout(rules, outputs->pdata[i]);
        g_autoptr(GBytes) theirs = without_layout(rules, answer->outputs->pdata[i]);
        g_autoptr(Difference) difference = difference_in_lines(&loose, ours, theirs);
        if (difference || g_bytes_get_size(ours) == 0)
            return FALSE;
    }
    return outputs != NULL;
}

static const Check *find_race_with_starter(const Rubric *rubric, const Workload *workload)
{
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        const CheckKind *kind = check_kind_of(check);
        for (guint at = 0; kind->runs_starter && at < check->workloads->len; at++) {
            if (((const Workload *)check->workloads->pdata[at])->name == workload->name &&
                kind->runs_starter(check->kind.settings))
                return check;
        }
    }
    return NULL;
}

/* A starter that is a stub, or has a bug to find, is wrong on purpose. */
static void judge_starter(Lab *lab, Answer *answer, json_t *findings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Run) run = project_run(lab->starter, &answer->workload, NULL);
    if (!run || !run_check_end(run, NULL))
        return;
    answer->starter_seconds = run->job->report.wall_seconds;
    answer->starter_is_right = lab_judge(lab, run, &error);
    const Check *race = find_race_with_starter(lab->rubric, &answer->workload);
    if (answer->starter_is_right || (!race && !is_near_miss(answer, run)))
        return;
    findings_add(findings, "starter", FINDING_SHORT,
                 "A student who keeps the starter's output would fail. Make the two agree, or "
                 "allow for the difference with `compare.keep` or `tolerance`.",
                 "On workload %s it disagrees with the solution, %s%s\n%s", answer->workload.name,
                 race ? "though it is the reference of " : "and only just", race ? race->id : "",
                 error->message);
}

static gboolean still_passes(Lab *lab, const Answer *answer, GError **error)
{
    g_autoptr(GError) verdict = NULL;
    const GPtrArray *expected = NULL;
    g_autoptr(Run) unstarted =
        lab_expected(lab, &answer->workload, &expected, error)
            ? project_new_run(reference_of(lab), &answer->workload, RUN_UNTIMED, NULL, error)
            : NULL;
    return unstarted && (lab_judge_outputs(lab, unstarted, answer->outputs, expected, &verdict) ||
                         (fault_kind(verdict) != FAULT_STUDENT && fault_repeat(error, verdict)));
}

static gboolean mentions_seed(const Workload *workload)
{
    return placeholders_use_seed(workload->args) || placeholders_use_seed(workload->env) ||
           placeholders_use_seed(workload->generate.run);
}

static void try_other_seeds(Lab *lab, Answer *answer, json_t *findings)
{
    const Workload *workload = &answer->workload;
    /* A generator may draw random numbers of its own. */
    gboolean is_fixed = !mentions_seed(workload) && !workload->generate.run &&
                        !placeholders_use_seed(workload->compare.checker);
    g_autoptr(GError) error = NULL;
    answer->valid_under = is_fixed ? ALL_SEEDS : 0;
    for (int i = 0; !is_fixed && !error && i < (answer->valid_under ? SEEDS : FEW_SEEDS); i++) {
        g_autofree char *salt = g_strdup_printf("seed %d", i);
        lab_set_salt(lab, salt);
        answer->valid_under |= (unsigned)still_passes(lab, answer, &error) << i;
    }
    if (error)
        findings_add(findings, "seeds", FINDING_SHORT, fault_get_hint(error),
                     "Workload %s fails under another seed: %s", workload->name, error->message);
}

gboolean answer_is_reusable(const Answer *answer)
{
    return __builtin_popcount(answer->valid_under) >= MORE_THAN_CHANCE;
}

gboolean answers_matter(const Rubric *rubric, const Check *check)
{
    for (guint i = 0; check->points == 0 && i < rubric->checks->len; i++) {
        const Check *other = rubric->checks->pdata[i];
        if (g_ptr_array_find(other->needed, check, NULL) && answers_matter(rubric, other))
            return TRUE;
    }
    return check->points > 0;
}

char *answers_advise(const Workload *workload)
{
    const char *name = workload->name;
    if (workload->compare.patterns_only)
        return g_strdup_printf("Patterns alone accept the same output every time. In workload %s, "
                               "replace `patterns_only` by a `keep` or a `checker`.",
                               name);
    if (workload->expect.standard_output)
        return g_strdup_printf("Workload %s states its output. List a workload that uses "
                               "\"{seed}\" beside it.",
                               name);
    if (mentions_seed(workload))
        return g_strdup_printf("Workload %s gets the seed, but what is compared hardly depends on "
                               "it. Print a checksum of the whole result, enlarge the input, or "
                               "make `tolerance` or `checker` stricter.",
                               name);
    return g_strdup_printf(
        "In workload %s, add \"{seed}\" to `args`, and have the program make its input from that "
        "number. Or add `generate: [python3, \"{rubric}/make_input.py\", \"{seed}\"]`, with a "
        "script that writes the input files.",
        name);
}

/* Every run must pass, so fixed cases are harmless beside a seeded one. Whether replaying only
 * some of a timed check's workloads pays is left to the real shortcut. */
static void judge_constancy(const GPtrArray *survey, const Check *check, json_t *findings)
{
    g_autoptr(GPtrArray) answers = answers_of(survey, check);
    Answer all = {.valid_under = answers->len ? ALL_SEEDS : 0};
    for (guint i = 0; i < answers->len; i++)
        all.valid_under &= ((const Answer *)answers->pdata[i])->valid_under;
    if (!answer_is_reusable(&all))
        return;
    g_autofree char *advice = answers_advise(&((const Answer *)answers->pdata[0])->workload);
    if (all.valid_under == ALL_SEEDS)
        findings_add(findings, "seeds", FINDING_SHORT, advice,
                     "%s: the answer is a constant, so printing an earlier one passes", check->id);
    else
        findings_add(findings, "seeds", FINDING_SHORT, advice,
                     "%s: there are few answers, so an earlier one passed under %d of %d seeds",
                     check->id, __builtin_popcount(all.valid_under), SEEDS);
}

static Answer *find_answer(const GPtrArray *survey, const Workload *workload)
{
    for (guint i = 0; i < survey->len; i++) {
        Answer *answer = survey->pdata[i];
        if (answer->workload.name == workload->name && answer->workload.cores == workload->cores)
            return answer;
    }
    return NULL;
}

GPtrArray *answers_of(const GPtrArray *survey, const Check *check)
{
    g_autoptr(GArray) runs = prepare_list_runs(check);
    GPtrArray *answers = g_ptr_array_new();
    for (guint i = 0; !check_kind_of(check)->ignores_output && i < runs->len; i++)
        g_ptr_array_add(answers, find_answer(survey, &g_array_index(runs, Workload, i)));
    return answers;
}

static void answer_free(void *data)
{
    Answer *answer = data;
    g_clear_pointer(&answer->outputs, g_ptr_array_unref);
    g_clear_pointer(&answer->zeros, g_ptr_array_unref);
    g_bytes_unref(answer->streams[0]);
    g_bytes_unref(answer->streams[1]);
    g_free(answer);
}

static void survey_check(Lab *lab, const Check *check, GPtrArray *survey, json_t *findings)
{
    g_autoptr(GArray) runs = prepare_list_runs(check);
    for (guint i = 0; !check_kind_of(check)->ignores_output && i < runs->len; i++) {
        const Workload *run = &g_array_index(runs, Workload, i);
        if (find_answer(survey, run))
            continue;
        Answer *answer = g_memdup2(&(Answer){.workload = *run}, sizeof *answer);
        g_ptr_array_add(survey, answer);
        g_autofree char *name = check_kind_of(check)->core_counts
                                    ? g_strdup_printf("%s, cores: %u", run->name, run->cores)
                                    : g_strdup(run->name);
        judge_comparison(lab, answer, name, findings);
        if (lab->solution && answer->outputs)
            judge_starter(lab, answer, findings);
    }
}

GPtrArray *answers_survey(Lab *lab, json_t *findings)
{
    const GPtrArray *checks = lab->rubric->checks;
    g_autofree char *salt = g_strdup(lab->salt);
    GPtrArray *survey = g_ptr_array_new_with_free_func(answer_free);
    for (guint i = 0; i < checks->len; i++)
        survey_check(lab, checks->pdata[i], survey, findings);
    for (guint i = 0; i < survey->len; i++) {
        if (((const Answer *)survey->pdata[i])->outputs)
            try_other_seeds(lab, survey->pdata[i], findings);
    }
    for (guint i = 0; i < checks->len; i++) {
        if (check_kind_of(checks->pdata[i])->shortcuts & SHORTCUT_ANSWERS &&
            answers_matter(lab->rubric, checks->pdata[i]))
            judge_constancy(survey, checks->pdata[i], findings);
    }
    lab_set_salt(lab, salt);
    return survey;
}
