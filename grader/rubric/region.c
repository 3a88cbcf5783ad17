/* The keys for timing one call, and for binary outputs. */
#include "grader/rubric/sections.h"

enum { MOST_CALLS = 1000 };

gboolean read_timed(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    return read_choice(node, (const char *const[]){"program", "region", NULL}, target, error);
}

gboolean read_element_type(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                           GError **error)
{
    static const char *const names[] = {"f32", "f64", "i8",  "i16", "i32", "i64",
                                        "u8",  "u16", "u32", "u64", NULL};
    unsigned index = 0;
    if (!read_choice(node, names, &index, error))
        return FALSE;
    *(const char **)target = names[index];
    return TRUE;
}

gboolean read_shape(Rubric *rubric, const Node *node, void *target, GError **error)
{
    Shape *shape = target;
    if (node->type != NODE_LIST || node->children->len != 2)
        return node_fault(node, error, "expected [ROWS, COLUMNS]");
    return read_count(rubric, node_at(node, 0), &shape->rows, error) &&
           read_count(rubric, node_at(node, 1), &shape->columns, error);
}

gboolean check_element_rules(const Node *node, const OutputRules *rules, GError **error)
{
    if (rules->shape.rows && !rules->type)
        return node_fault(node, error, "`shape` needs a `type`, such as f64");
    gboolean has_other = rules->keep || rules->ignore || rules->require || rules->forbid ||
                         rules->unordered || rules->checker;
    return !rules->type || !has_other ||
           node_fault(node, error,
                      "`type` goes only with `from`, `shape`, `tolerance` and "
                      "`absolute_tolerance`");
}

static gboolean has_seed(Words words)
{
    return words && *words && (strstr(*words, "{seed}") || has_seed(words + 1));
}

/* Why the program could know its input early, or work on its output late; or NULL. */
static const char *find_gap(const Workload *workload)
{
    if (has_seed(workload->args) || has_seed(workload->env) || has_seed(workload->under))
        return "a program that gets {seed} could work before the start; give it to `generate` only";
    if (workload->standard_input)
        return "a program could read `stdin` before the start; use perfgrade_input";
    if (workload->processes || workload->ranks)
        return "only the threads of one process can be timed; leave `processes` and `ranks` out";
    if (g_strv_contains(workload->compare.from, "stdout") ||
        g_strv_contains(workload->compare.from, "stderr"))
        return "a program could work on what it prints after the stop; name the files of "
               "perfgrade_output in `compare.from`";
    if (workload->calls > 1 && !workload->generate.run)
        return "each of several `calls` needs an input of its own from `generate`";
    if (workload->calls > 1 && workload->compare.checker)
        return "a `checker` can judge only one call; leave `calls` out";
    return NULL;
}

gboolean check_region(const Workload *workload, GError **error)
{
    const Node *calls = node_get(workload->node, "calls");
    if (workload->timed != TIMED_REGION)
        return workload->calls == 1 || node_fault(calls, error, "needs `timed: region`");
    if (workload->calls > MOST_CALLS)
        return node_fault(calls, error, "expected at most %d", MOST_CALLS);
    const char *gap = find_gap(workload);
    return !gap || node_fault(node_get(workload->node, "timed"), error, "%s", gap);
}
