#include "grader/rubric/sections.h"

const char *const visibility_names[] = {"visible", "hidden", "after_due_date", "after_published",
                                        NULL};

const Check *rubric_find_check(const Rubric *rubric, const char *id)
{
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        if (strcmp(check->id, id) == 0)
            return check;
    }
    return NULL;
}

static gboolean read_id(Rubric *rubric, const Node *node, void *target, GError **error)
{
    return read_text(rubric, node, target, error) &&
           (!rubric_find_check(rubric, node->text) ||
            node_fault(node, error, "two checks have the id `%s`", node->text));
}

static gboolean read_visibility(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                                GError **error)
{
    return read_choice(node, visibility_names, target, error);
}

static Visibility stricter(Visibility a, Visibility b)
{
    return a == HIDDEN || b == HIDDEN ? HIDDEN : MAX(a, b);
}

/* `state` holds FALSE for the checks on the way here, and TRUE for those that proved sound. */
static gboolean follow_needs(const Rubric *rubric, Check *check, GHashTable *state, GError **error)
{
    const Node *needs = node_get(check->node, "needs");
    gpointer sound = NULL;
    if (g_hash_table_lookup_extended(state, check, NULL, &sound))
        return sound || node_fault(needs ? needs : check->node, error,
                                   "`%s` ends up needing itself", check->id);
    g_hash_table_insert(state, (gpointer)check, NULL);
    for (guint i = 0; i < words_count(check->needs); i++) {
        Check *needed = NULL;
        const Node *name = needs->type == NODE_LIST ? node_at(needs, i) : needs;
        if (!read_reference(name, rubric->checks, "check", &needed, error))
            return FALSE;
        g_ptr_array_add(check->needed, needed);
    }
    /* Its kind may have added one. */
    for (guint i = 0; i < check->needed->len; i++) {
        Check *needed = check->needed->pdata[i];
        if (!follow_needs(rubric, needed, state, error))
            return FALSE;
        check->disclosure = stricter(check->disclosure, needed->disclosure);
    }
    g_hash_table_insert(state, (gpointer)check, (gpointer)check);
    return TRUE;
}

gboolean read_checks(Rubric *rubric, const Node *node, void *target, GError **error)
{
    static const Field fields[] = {
        FIELD(Check, id, read_id, REQUIRED),
        FIELD(Check, name, read_text, OPTIONAL),
        FIELD(Check, points, read_amount, REQUIRED),
        FIELD(Check, extra_credit, read_flag, OPTIONAL),
        FIELD(Check, visibility, read_visibility, OPTIONAL),
        FIELD(Check, needs, read_words, OPTIONAL),
        {0},
    };
    GPtrArray *checks = *(GPtrArray **)target;
    if (node->type != NODE_LIST || node->children->len == 0)
        return node_fault(node, error, "expected a list of checks, each starting with `- id:`");
    for (guint i = 0; i < node->children->len; i++) {
        Check *check = schema_allocate(rubric, sizeof *check);
        check->node = node_at(node, i);
        check->index = i;
        check->needed = sections_new_list(rubric);
        check->builds = sections_new_list(rubric);
        check->workloads = sections_new_list(rubric);
        rubric->being_read = check;
        if (!schema_read_variant(rubric, check->node, fields, check, rubric->vocabulary.check_kinds,
                                 &check->kind, error))
            return FALSE;
        check->disclosure = check->visibility;
        check->name = check->name ? check->name : check->id;
        g_ptr_array_add(checks, check);
    }
    g_autoptr(GHashTable) state = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < checks->len; i++) {
        if (!follow_needs(rubric, checks->pdata[i], state, error))
            return FALSE;
    }
    return TRUE;
}
