/* A figure that the lab's harness prints, such as MFLOP/s, against the reference's. */
#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/checks/ratio.h"

typedef enum { HIGHER, LOWER } Direction;

typedef struct {
    ComparisonSettings base;
    GRegex *pattern;
    Direction better;
} MetricSettings;

static gboolean read_direction(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                               GError **error)
{
    return read_choice(node, (const char *const[]){"higher", "lower", NULL}, target, error);
}

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    MetricSettings *settings = target;
    settings->base.is_rate = settings->better == HIGHER;
    if (g_regex_get_capture_count(settings->pattern) < 1)
        return node_fault(node_get(node, "pattern"), error,
                          "put the number in brackets, as in 'MFLOP/s: (\\S+)'");
    for (const Workload *const *workload = settings->base.workload; *workload; workload++) {
        const BuildSpec *build = (*workload)->build;
        if (!words_count(build->protect) && !build->take)
            return node_fault(
                node, error,
                "students could print any figure; `protect` the harness in the build `%s`",
                build->name);
    }
    return reference_read_target(rubric, &settings->base.against, read_amount, FALSE, error) &&
           ratio_check_rule(rubric, node, target, error);
}

/* Only one line may give it: a second would be the student's own. */
static gboolean read_figure(const Run *run, const void *data, double *cost, GError **error)
{
    const MetricSettings *settings = data;
    double figure = 0;
    size_t count = 0;
    GBytes *const streams[] = {run->job->out, run->job->err};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        LineReader lines = text_lines(streams[i]);
        for (Span line; count < 2 && text_next_line(&lines, &line);) {
            g_autoptr(GMatchInfo) match = NULL;
            if (!g_regex_match_full(settings->pattern, line.start,
                                    (gssize)MIN(line.length, G_MAXINT), 0, 0, &match, NULL))
                continue;
            g_autofree char *text = g_match_info_fetch(match, 1);
            figure = text && values_parse_number(text, &figure) ? figure : 0;
            count++;
        }
    }
    if (count == 1 && figure > 1e-12) {
        *cost = settings->better == HIGHER ? 1 / figure : figure;
        return TRUE;
    }
    fault(error, FAULT_STUDENT,
          count > 1 ? "More than one line of the output matches %s"
                    : "No line of the output gives a figure above zero for %s",
          g_regex_get_pattern(settings->pattern));
    return fault_hint(error, "Let the harness run to its end, and print no such line of your own.");
}

static gboolean has_hidden_workload(const ComparisonSettings *settings)
{
    const Workload *const *workload = settings->workload;
    while (*workload && !(*workload)->hidden)
        workload++;
    return *workload || (settings->against.workload && settings->against.workload->hidden);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const MetricSettings *settings = data;
    RatioSummary summary = ratio_score(&settings->base.rule, evidence, "ratio", verdict);
    g_autofree char *reference = reference_describe(&settings->base.against);
    double cost = summary.median_cost;
    double figure = settings->better == HIGHER && cost > 0 ? 1 / cost : cost;
    /* A figure can carry its workload's input. */
    gboolean is_hidden = settings->base.workload[0]->hidden;
    g_autofree char *shown = is_hidden ? g_strdup("a figure") : g_strdup_printf("%.4g,", figure);
    /* So can a ratio, in the digits that lie past the curve's top. */
    double cap = ratio_cap(&settings->base.rule);
    if (has_hidden_workload(&settings->base) && summary.value > cap)
        verdict_set(verdict, verdict->share,
                    "The harness reports %s which is at least %.2fx as good as %s", shown, cap,
                    reference);
    else
        verdict_set(verdict, verdict->share, "The harness reports %s which is %sx as good as %s%s",
                    shown, summary.amount, reference,
                    has_hidden_workload(&settings->base) ? "" : summary.certainty);
    if (ratio_conclude(&settings->base.rule, evidence, "x",
                       "Profile again, and work on the hottest loop.", verdict) &&
        !is_hidden)
        json_object_set_new(verdict->data, "figure", json_real(figure));
}

static const GRegex *figure_of(const void *data, gboolean *higher_is_better)
{
    const MetricSettings *settings = data;
    *higher_is_better = settings->better == HIGHER;
    return settings->pattern;
}

static const MetricSettings defaults = {
    .base = {.rule = RATIO_DEFAULTS, .cost = read_figure, .is_printed = TRUE}};

const CheckKind metric_check = {
    COMPARISON_KIND("metric", defaults, check_settings, comparison_prepare, comparison_measure,
                    score, FIELD(MetricSettings, pattern, read_pattern, REQUIRED),
                    FIELD(MetricSettings, better, read_direction, OPTIONAL), {0}),
    .shortcuts = SHORTCUT_ANSWERS | SHORTCUT_FIGURE,
    .figure = figure_of,
};
