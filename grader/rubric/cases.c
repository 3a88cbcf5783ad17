#include "grader/rubric/cases.h"

#include "grader/base/text.h"
#include "grader/rubric/document.h"

enum { MOST_CASES = 200, LONGEST_LABEL = 60 };

static guint count_values(const Node *variable)
{
    return variable->type == NODE_LIST ? variable->children->len : 1;
}

static const Node *value_at(const Node *variable, guint index)
{
    return variable->type == NODE_LIST ? node_at(variable, index) : variable;
}

static gboolean mentions(const Node *node, const char *name)
{
    g_autoptr(json_t) document = document_from_node(node, NULL);
    g_autofree char *text = json_dumps(document, JSON_ENCODE_ANY);
    g_autofree char *placeholder = g_strdup_printf("{%s}", name);
    return text && strstr(text, placeholder);
}

static gboolean check_variable(Rubric *rubric, const Node *variable, const Node *shared_rules,
                               GError **error)
{
    const Node *workload = variable->parent->parent;
    const char *name = variable->key;
    Words values = NULL;
    if (!text_matches(name, "^[A-Za-z_]\\w*\\z"))
        return node_fault(variable, error, "a name must be letters, digits and _, such as `n`");
    if (text_matches(name, "^(seed|cores|rubric|starter|output|expected|inputs)$"))
        return node_fault(variable, error, "{%s} has a meaning already; choose another name", name);
    if (!read_each(rubric, variable, read_any_text, (void *)&values, error))
        return FALSE;
    if (!*values)
        return node_fault(variable, error, "list at least one value");
    for (; *values; values++) {
        if (g_strv_contains(values + 1, *values))
            return node_fault(variable, error, "the value `%s` is given twice", *values);
    }
    /* Cases that differ only in their seeds are of use too. */
    return mentions(workload, name) || mentions(shared_rules, name) || mentions(workload, "seed") ||
           node_fault(variable, error, "the workload does not use \"{%s}\", so its cases are alike",
                      name);
}

static gboolean append_value(const GMatchInfo *match, GString *text, void *values)
{
    g_autofree char *placeholder = g_match_info_fetch(match, 0);
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_hash_table_lookup(values, name);
    g_string_append(text, value ? value : placeholder);
    return FALSE;
}

static void fill_in(Node *node, const GRegex *placeholder, GHashTable *values)
{
    g_autofree char *text = node->text;
    node->text = g_regex_replace_eval(placeholder, text, -1, 0, 0, append_value, values, NULL);
    for (guint i = 0; i < node->children->len; i++)
        fill_in(node->children->pdata[i], placeholder, values);
}

/* The last variable changes fastest. The caller frees the label. */
static char *choose_values(const Node *variables, guint index, GHashTable *values)
{
    GString *label = g_string_new("");
    for (guint i = variables->children->len; i-- > 0;) {
        const Node *variable = node_at(variables, i);
        char *value = value_at(variable, index % count_values(variable))->text;
        g_autofree char *part = g_strdup_printf("%s%s=%s", i ? "," : "", variable->key, value);
        g_hash_table_insert(values, variable->key, value);
        g_string_prepend(label, part);
        index /= count_values(variable);
    }
    return g_string_free(label, FALSE);
}

static gboolean add_case(Node *workloads, const Node *workload, const Node *shared_rules,
                         guint index, GError **error)
{
    const Node *variables = node_get(workload, "for");
    const Node *hidden = node_get(workload, "hidden");
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *label = choose_values(variables, index, values);
    gboolean is_hidden = FALSE;
    if (hidden && !read_flag(NULL, hidden, &is_hidden, error))
        return FALSE;
    /* Students see names, and a name is also that of a folder. */
    gboolean by_number = is_hidden || strlen(label) > LONGEST_LABEL || strchr(label, '\n');
    g_autofree char *name = by_number ? g_strdup_printf("%s[%u]", workload->key, index + 1)
                                      : g_strdup_printf("%s[%s]", workload->key, label);
    if (node_get(workloads, name))
        return node_fault(variables, error, "two workloads would be named `%s`", name);
    Node *made = node_copy(workload, workloads, name);
    g_ptr_array_remove(made->children, (gpointer)node_get(made, "for"));
    if (shared_rules)
        node_copy(shared_rules, made, shared_rules->key);
    g_autoptr(GRegex) placeholder = g_regex_new("\\{(\\w+)\\}", G_REGEX_RAW, 0, NULL);
    fill_in(made, placeholder, values);
    return TRUE;
}

static gboolean add_cases(Rubric *rubric, Node *workloads, const Node *workload, GError **error)
{
    const Node *variables = node_get(workload, "for");
    const Node *shared_rules =
        node_get(workload, "compare") ? NULL : node_get(rubric->node, "compare");
    if (variables->type != NODE_MAP || variables->children->len == 0)
        return node_fault(variables, error, "expected names with values, such as {n: [1, 2, 40]}");
    guint count = 1;
    for (guint i = 0; i < variables->children->len; i++) {
        count *= count_values(node_at(variables, i));
        if (count > MOST_CASES)
            return node_fault(variables, error, "a workload may have at most %d cases", MOST_CASES);
        if (!check_variable(rubric, node_at(variables, i), shared_rules, error))
            return FALSE;
    }
    for (guint i = 0; i < count; i++) {
        if (!add_case(workloads, workload, shared_rules, i, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cases_expand(Rubric *rubric, Node *workloads, GError **error)
{
    for (guint i = 0; i < workloads->children->len;) {
        const Node *workload = node_at(workloads, i);
        if (!node_get(workload, "for"))
            i++;
        else if (add_cases(rubric, workloads, workload, error))
            g_ptr_array_remove_index(workloads->children, i);
        else
            return FALSE;
    }
    return TRUE;
}

gboolean cases_name_covers(const char *name, const Workload *workload)
{
    const char *rest = g_str_has_prefix(workload->name, name) ? workload->name + strlen(name) : "-";
    return !*rest || (*rest == '[' && g_str_has_suffix(rest, "]"));
}
