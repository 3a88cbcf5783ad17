/* A figure that the lab's harness reports, such as MFLOP/s, against the reference's. */
#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/checks/figure.h"
#include "grader/checks/ratio.h"
#include "grader/lab/keys.h"
#include "grader/rubric/document.h"

#include <math.h>

typedef enum { HIGHER, LOWER } Direction;

typedef struct {
    ComparisonSettings base;
    GRegex *pattern;
    FigureFormat harness;
    Words from;
    unsigned rows;
    Words benchmark;
    Direction better;
    gboolean time_boxed;
    Figure target;
    const Node *node;
    /* Only while measuring: what the lab's own program reports, by the workload's name. */
    const json_t *layouts;
} MetricSettings;

static const char *const harness_names[] = {"google-benchmark", "criterion", NULL};

static gboolean read_direction(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                               GError **error)
{
    return read_choice(node, (const char *const[]){"higher", "lower", NULL}, target, error);
}

static gboolean read_harness(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                             GError **error)
{
    return read_choice(node, harness_names, target, error);
}

static gboolean read_figure_value(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                                  GError **error)
{
    Figure figure;
    size_t length = figure_parse(node->text, &figure);
    *(double *)target = figure.value;
    return length == strlen(node->text) ||
           node_fault(node, error, "expected a figure, such as 300, 2ms or 1.5 GB/s");
}

static gboolean is_time(const char *unit)
{
    return strcmp(unit, "s") == 0;
}

static gboolean check_source(const Node *node, const MetricSettings *settings, GError **error)
{
    gboolean has_harness = settings->harness != FORMAT_PATTERN;
    if (has_harness == (settings->pattern != NULL))
        return node_fault(node, error, "give either a `pattern` or a `harness`");
    const Node *stray = node_get(node, has_harness ? "rows" : "benchmark");
    if (stray)
        return node_fault(stray, error,
                          "`rows` goes with `pattern`, and `benchmark` with `harness`");
    if (has_harness && node_get(node, "better") && settings->better == HIGHER)
        return node_fault(node_get(node, "better"), error,
                          "this harness reports times, so lower is better");
    return has_harness || g_regex_get_capture_count(settings->pattern) > 0 ||
           node_fault(node_get(node, "pattern"), error,
                      "put the number in brackets, as in 'MFLOP/s: (\\S+)'");
}

static gboolean check_settings(Rubric *rubric, const Node *node, void *target, GError **error)
{
    MetricSettings *settings = target;
    ComparisonSettings *base = &settings->base;
    if (!check_source(node, settings, error))
        return FALSE;
    for (const Workload *const *workload = base->workload; *workload; workload++) {
        const BuildSpec *build = (*workload)->build;
        if (!words_count(build->protect) && !build->take)
            return node_fault(
                node, error,
                "students could print any figure; `protect` the harness in the build `%s`",
                build->name);
    }
    if (base->against.target)
        figure_parse(base->against.target->text, &settings->target);
    if (!node_get(node, "better") && (!settings->pattern || is_time(settings->target.unit)))
        settings->better = LOWER;
    settings->node = node;
    base->is_rate = settings->better == HIGHER;
    base->rule.is_time_boxed =
        node_get(node, "time_boxed") ? settings->time_boxed : !settings->pattern;
    return reference_read_target(rubric, &base->against, read_figure_value,
                                 is_time(settings->target.unit), error) &&
           ratio_check_rule(rubric, node, target, error);
}

static GArray *rows_of(const Run *run, const MetricSettings *settings, GError **error)
{
    g_autoptr(GArray) rows = figure_new_rows();
    for (Words source = settings->from; *source; source++) {
        g_autoptr(GBytes) output = run_output(run, *source, error);
        if (!output)
            return NULL;
        figure_find_rows(settings->harness, settings->pattern, output, *source, rows);
    }
    for (guint i = rows->len; settings->benchmark && i-- > 0;) {
        if (!g_strv_contains(settings->benchmark, g_array_index(rows, FigureRow, i).name))
            g_array_remove_index(rows, i);
    }
    return g_steal_pointer(&rows);
}

/* A further row would be the student's own. */
static gboolean check_count(const GArray *rows, const MetricSettings *settings, GError **error)
{
    size_t wanted = settings->pattern ? settings->rows : words_count(settings->benchmark);
    if (rows->len > 0 && (rows->len == wanted || wanted == 0))
        return TRUE;
    if (!settings->pattern) {
        g_autofree char *names = wanted ? g_strjoinv(", ", (char **)settings->benchmark) : NULL;
        return fault(error, FAULT_STUDENT, "The output does not have one result of %s for %s",
                     harness_names[settings->harness], names ? names : "any benchmark");
    }
    const char *pattern = g_regex_get_pattern(settings->pattern);
    if (rows->len == 0)
        return fault(error, FAULT_STUDENT, "No line of the output gives a figure above zero for %s",
                     pattern);
    if (wanted == 1)
        return fault(error, FAULT_STUDENT, "More than one line of the output matches %s", pattern);
    return fault(error, FAULT_STUDENT, "%s than %zu lines of the output match %s",
                 rows->len > wanted ? "More" : "Fewer", wanted, pattern);
}

static gboolean parse_row(const Run *run, const FigureRow *row, const MetricSettings *settings,
                          Figure *figure, GError **error)
{
    const char *what = settings->pattern ? g_regex_get_pattern(settings->pattern) : "a benchmark";
    if (figure_parse(row->text, figure) || !text_matches(row->text, "^[\\d,.'_]*\\d[,.'_]\\d"))
        return figure->value > 1e-15 && figure->value < 1e30
                   ? TRUE
                   : fault(error, FAULT_STUDENT,
                           "No line of the output gives a figure above zero for %s", what);
    g_autofree char *number =
        run->context.workload->hidden
            ? g_strdup("the figure")
            : g_strndup(row->text, MIN(strspn(row->text, G_CSET_DIGITS ",.'_"), 30));
    return fault(error, FAULT_STUDENT,
                 "The separators in %s could mean thousands or decimals; only forms such as "
                 "1,234.5 are read",
                 number);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const FigureRow *)a)->name, ((const FigureRow *)b)->name);
}

/* Sets the geometric mean of the rows, and gives their layout: their "names", and their "unit". */
static json_t *read_rows(const Run *run, const MetricSettings *settings, double *mean,
                         GError **error)
{
    g_autoptr(GArray) rows = rows_of(run, settings, error);
    if (!rows || !check_count(rows, settings, error))
        return NULL;
    g_array_sort(rows, by_name);
    g_autoptr(json_t) names = json_array();
    Figure first = {0};
    *mean = 1;
    for (guint i = 0; i < rows->len; i++) {
        const FigureRow *row = &g_array_index(rows, FigureRow, i);
        Figure figure;
        if (!parse_row(run, row, settings, &figure, error))
            return NULL;
        first = i == 0 ? figure : first;
        if (strcmp(figure.unit, first.unit) != 0) {
            fault(error, FAULT_STUDENT, "The figures have units that cannot be combined");
            return NULL;
        }
        json_array_append_new(names, json_text(row->name));
        *mean *= pow(figure.value, 1.0 / rows->len);
    }
    return json_pack("{sO ss}", "names", names, "unit", first.unit);
}

static gboolean read_cost(const Run *run, const void *data, double *cost, GError **error)
{
    const MetricSettings *settings = data;
    double figure = 0;
    g_autoptr(json_t) layout = read_rows(run, settings, &figure, error);
    const json_t *expected = json_object_get(settings->layouts, run->context.workload->name);
    if (layout && expected && !json_equal(layout, expected))
        fault(error, FAULT_STUDENT,
              "The output has other benchmarks or units than the lab's own program reports");
    else if (layout) {
        *cost = settings->better == HIGHER ? 1 / figure : figure;
        return TRUE;
    }
    return fault_hint(error, "Let the harness run to its end, and print no such line of your own.");
}

static gboolean check_unit(const MetricSettings *settings, const char *unit, GError **error)
{
    const Node *target = settings->base.against.target;
    if (is_time(unit) && settings->better == HIGHER && !node_get(settings->node, "better"))
        return node_fault(settings->node, error, "the figure is a time; add `better: lower`");
    if (!target || strcmp(unit, settings->target.unit) == 0)
        return TRUE;
    return *unit ? node_fault(target, error,
                              "the figure has a unit, so give the target one too, such as %s", unit)
                 : node_fault(target, error,
                              "no unit follows the figure, so give the target as a bare number");
}

/* Reads the figures of one of the lab's own programs. One that fails or is wrong shows nothing, as
 * a starter may be. One run serves everyone who shares the store. */
static gboolean survey(Project *project, const Workload *workload, const MetricSettings *settings,
                       json_t *layouts, GError **error)
{
    Lab *lab = project->lab;
    const Inputs *inputs = lab_inputs(lab, workload, error);
    if (!inputs)
        return FALSE;
    g_autofree char *expected = key_of_expected(lab, workload, inputs);
    g_autofree char *key =
        document_digest(json_pack("[ssso]", expected, key_of_sources(project), project->role,
                                  document_from_node(settings->node, NULL)));
    g_autoptr(json_t) layout = lab->store ? store_load(lab->store, STORE_TIMES, key) : NULL;
    if (!layout) {
        Workload patient = *workload;
        patient.limits.seconds *= REFERENCE_PATIENCE;
        g_autoptr(GError) failure = NULL;
        g_autoptr(Run) run = project_run(project, &patient, &failure);
        if (!run || !lab_judge(lab, run, &failure))
            return fault_kind(failure) != FAULT_HOST || fault_repeat(error, failure);
        double figure = 0;
        if (!(layout = read_rows(run, settings, &figure, error))) {
            project_blame(project, error);
            return fault_hint(error, "Make the check fit what the lab's own program prints. `rows` "
                                     "says how many lines a pattern matches.");
        }
        if (lab->store)
            store_save(lab->store, STORE_TIMES, key, layout, NULL);
    }
    json_object_set(layouts, workload->name, layout);
    return check_unit(settings, json_get_text(layout, "unit"), error);
}

static gboolean survey_all(Project *project, const MetricSettings *settings, json_t *layouts,
                           GError **error)
{
    for (const Workload *const *workload = settings->base.workload; *workload; workload++) {
        if (!survey(project, *workload, settings, layouts, error))
            return FALSE;
    }
    const Workload *other = settings->base.against.workload;
    return !other || survey(project, other, settings, layouts, error);
}

static gboolean is_readable(Project *project, const void *settings, GError **error)
{
    g_autoptr(json_t) layouts = json_object();
    return survey_all(project, settings, layouts, error);
}

static gboolean prepare(Lab *lab, const void *settings, GError **error)
{
    return comparison_prepare(lab, settings, error) &&
           is_readable(lab->solution ? lab->solution : lab->starter, settings, error);
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    Lab *lab = submission->lab;
    MetricSettings settings = *(const MetricSettings *)data;
    g_autoptr(json_t) layouts = json_object();
    settings.layouts = layouts;
    if (!survey_all(lab->solution ? lab->solution : lab->starter, &settings, layouts, error))
        return NULL;
    json_t *evidence = comparison_measure(submission, &settings, error);
    const json_t *layout = json_object_get(layouts, settings.base.workload[0]->name);
    if (evidence)
        json_object_set_new(
            evidence, "unit",
            json_string(layout ? json_get_text(layout, "unit") : settings.target.unit));
    /* The submission may have run, and failed, before a starter that fails in the same way. */
    else if (lab->solution && comparison_runs_starter(data))
        project_confirm(lab->starter, is_readable, data, error);
    return evidence;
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
    const char *unit = json_get_text(evidence, "unit");
    if (settings->better == HIGHER && verdict->ratio.figure > 0)
        verdict->ratio.figure = 1 / verdict->ratio.figure;
    /* A figure can carry its workload's input. */
    gboolean is_hidden = settings->base.workload[0]->hidden;
    g_autofree char *shown = is_hidden
                                 ? g_strdup("a figure")
                                 : g_strdup_printf("%.4g%s%s,", figure, *unit ? " " : "", unit);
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
    return settings->base.rule.is_time_boxed ? NULL : settings->pattern;
}

static const MetricSettings defaults = {
    .base = {.rule = RATIO_DEFAULTS, .cost = read_cost, .is_printed = TRUE},
    .harness = FORMAT_PATTERN,
    .from = (const char *const[]){"stdout", "stderr", NULL},
    .rows = 1};

const CheckKind metric_check = {
    COMPARISON_KIND("metric", defaults, check_settings, prepare, measure, score,
                    FIELD(MetricSettings, pattern, read_pattern, OPTIONAL),
                    FIELD(MetricSettings, harness, read_harness, OPTIONAL),
                    FIELD(MetricSettings, from, read_paths, OPTIONAL),
                    FIELD(MetricSettings, rows, read_count, OPTIONAL),
                    FIELD(MetricSettings, benchmark, read_words, OPTIONAL),
                    FIELD(MetricSettings, better, read_direction, OPTIONAL),
                    FIELD(MetricSettings, time_boxed, read_flag, OPTIONAL), {0}),
    .shortcuts = SHORTCUT_ANSWERS | SHORTCUT_FIGURE,
    .figure = figure_of,
};
