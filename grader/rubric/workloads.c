#include "grader/rubric/cases.h"
#include "grader/rubric/sections.h"

static const Workload defaults = {
    .generate.dir = ".",
    .cores = 1,
    .calls = 1,
    .limits = RUN_LIMITS,
    .expect.statuses = {[0] = TRUE},
};

gboolean read_output_rules(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(OutputRules, from, read_paths, OPTIONAL),
        FIELD(OutputRules, keep, read_pattern, OPTIONAL),
        FIELD(OutputRules, ignore, read_pattern, OPTIONAL),
        FIELD(OutputRules, require, read_patterns, OPTIONAL),
        FIELD(OutputRules, forbid, read_patterns, OPTIONAL),
        FIELD(OutputRules, tolerance, read_amount, OPTIONAL),
        FIELD(OutputRules, absolute_tolerance, read_amount, OPTIONAL),
        FIELD(OutputRules, unordered, read_flag, OPTIONAL),
        FIELD(OutputRules, patterns_only, read_flag, OPTIONAL),
        FIELD(OutputRules, checker, read_command, OPTIONAL),
        FIELD(OutputRules, type, read_element_type, OPTIONAL),
        FIELD(OutputRules, shape, read_shape, OPTIONAL),
        {0},
    };
    OutputRules *rules = target;
    *rules = (OutputRules){0};
    if (!schema_read_fields(rubric, node, fields, rules, error) ||
        !check_element_rules(node, rules, error))
        return FALSE;
    if (rules->from && !*rules->from)
        return node_fault(node_get(node, "from"), error, "name stdout, stderr or a file");
    return !rules->patterns_only || (rules->require && *rules->require) ||
           node_fault(node, error,
                      "`patterns_only` needs `require`, or an empty output would pass");
}

static gboolean read_generator(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(Generator, run, read_command, REQUIRED),
        FIELD(Generator, dir, read_path, OPTIONAL),
        {0},
    };
    if (node->type == NODE_MAP)
        return schema_read_fields(rubric, node, fields, target, error);
    return read_command(rubric, node, &((Generator *)target)->run, error);
}

static gboolean read_statuses(Rubric *rubric, const Node *node, void *target, GError **error)
{
    guint8 *statuses = target;
    Words words = NULL;
    if (!read_words(rubric, node, &words, error))
        return FALSE;
    if (!*words)
        return node_fault(node, error, "list at least one exit status");
    statuses[0] = FALSE;
    for (; *words; words++) {
        guint64 status = 0;
        if (!g_ascii_string_to_unsigned(*words, 10, 0, 255, &status, NULL))
            return node_fault(node, error, "expected exit statuses from 0 to 255, but found `%s`",
                              *words);
        statuses[status] = TRUE;
    }
    return TRUE;
}

static gboolean read_expectation(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        {"stdout", read_any_text, offsetof(Expectation, standard_output), OPTIONAL},
        FIELD(Expectation, folder, read_folder, OPTIONAL),
        {"status", read_statuses, offsetof(Expectation, statuses), OPTIONAL},
        {0},
    };
    return schema_read_fields(rubric, node, fields, target, error);
}

static gboolean read_workload(Rubric *rubric, const Node *node, Workload *workload, GError **error)
{
    static const Field fields[] = {
        FIELD(Workload, build, read_build_name, REQUIRED),
        FIELD(Workload, generate, read_generator, OPTIONAL),
        FIELD(Workload, args, read_arguments, OPTIONAL),
        FIELD(Workload, under, read_command, OPTIONAL),
        FIELD(Workload, env, read_settings, OPTIONAL),
        {"stdin", read_path, offsetof(Workload, standard_input), OPTIONAL},
        FIELD(Workload, cores, read_count, OPTIONAL),
        FIELD(Workload, ranks, read_count, OPTIONAL),
        FIELD(Workload, processes, read_flag, OPTIONAL),
        FIELD(Workload, hidden, read_flag, OPTIONAL),
        FIELD(Workload, timed, read_timed, OPTIONAL),
        FIELD(Workload, calls, read_count, OPTIONAL),
        FIELD(Workload, limits, read_limits, OPTIONAL),
        FIELD(Workload, expect, read_expectation, OPTIONAL),
        FIELD(Workload, compare, read_output_rules, OPTIONAL),
        {0},
    };
    static const char *const only_stdout[] = {"stdout", NULL};
    *workload = defaults;
    workload->name = node->key;
    workload->node = node;
    workload->compare = rubric->compare;
    if (!schema_read_fields(rubric, node, fields, workload, error))
        return FALSE;
    if (workload->ranks && !node_get(node, "cores"))
        workload->cores = workload->ranks;
    workload->has_rank_per_core = workload->ranks == workload->cores;
    workload->processes |= workload->ranks > 0;
    if (!workload->compare.from)
        workload->compare.from = only_stdout;
    if (!check_region(workload, error))
        return FALSE;
    if (workload->expect.standard_output && !g_strv_contains(workload->compare.from, "stdout"))
        return node_fault(node_get(node, "expect"), error, "`compare.from` leaves stdout out");
    return !workload->standard_input || workload->generate.run ||
           node_fault(node_get(node, "stdin"), error,
                      "names a file that `generate` makes, but there is no "
                      "`generate`; for a fixed file, use `generate: [cp, \"{rubric}/FILE\", .]`");
}

gboolean read_workloads(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (node->type != NODE_MAP)
        return node_fault(node, error, "expected workloads by name, such as `small: {build: ...}`");
    if (!cases_expand(rubric, (Node *)node, error))
        return FALSE;
    for (guint i = 0; i < node->children->len; i++) {
        Workload *workload = schema_allocate(rubric, sizeof *workload);
        if (!read_workload(rubric, node_at(node, i), workload, error))
            return FALSE;
        g_ptr_array_add(*(GPtrArray **)target, workload);
    }
    return TRUE;
}

/* Adds the workload that `node` names to `found`, or else all of its cases. */
static gboolean find_workloads(Rubric *rubric, const Node *node, GPtrArray *found, GError **error)
{
    guint first = found->len;
    Workload *workload = NULL;
    if (read_reference(node, rubric->workloads, "workload", (void *)&workload, NULL))
        g_ptr_array_add(found, workload);
    for (guint i = 0; !workload && i < rubric->workloads->len; i++) {
        if (cases_name_covers(node->text, rubric->workloads->pdata[i]))
            g_ptr_array_add(found, rubric->workloads->pdata[i]);
    }
    for (guint i = first; i < found->len; i++) {
        workload = found->pdata[i];
        g_ptr_array_add(rubric->being_read->workloads, workload);
        if (i == first || workload->build != ((const Workload *)found->pdata[i - 1])->build)
            g_ptr_array_add(rubric->being_read->builds, (gpointer)workload->build);
    }
    if (workload)
        return TRUE;
    /* A misspelt name is nearer to the one that was typed than to those of its cases. */
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < rubric->workloads->len; i++) {
        const char *name = ((const Workload *)rubric->workloads->pdata[i])->name;
        g_autofree char *shown = g_strndup(name, strcspn(name, strchr(node->text, '[') ? "" : "["));
        if (!g_ptr_array_find_with_equal_func(names, shown, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&shown));
    }
    g_ptr_array_add(names, NULL);
    return schema_unknown(node, "workload", node->text, (Words)names->pdata, error);
}

gboolean read_workload_name(Rubric *rubric, const Node *node, void *target, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (!find_workloads(rubric, node, found, error))
        return FALSE;
    const Workload *first = *(const Workload **)target = found->pdata[0];
    return found->len == 1 ||
           node_fault(node, error, "`%s` has %u cases, and this takes one, such as \"%s\"",
                      node->text, found->len, first->name);
}

gboolean read_workload_names(Rubric *rubric, const Node *node, void *target, GError **error)
{
    GPtrArray *found = sections_new_list(rubric);
    gboolean is_list = node->type == NODE_LIST;
    for (guint i = 0; i < (is_list ? node->children->len : 1); i++) {
        if (!find_workloads(rubric, is_list ? node_at(node, i) : node, found, error))
            return FALSE;
    }
    g_ptr_array_add(found, NULL);
    *(void ***)target = found->pdata;
    return found->len > 1 || node_fault(node, error, "name at least one workload");
}
