#include "grader/profile/summary.h"

#include "grader/profile/program.h"

#include <math.h>

enum { MOST_BOXES = 1500, MOST_BOX_DEPTH = 60, LONGEST_NAME = 400 };

static const double narrowest_box = 0.003;

/* The tree with one node for each path of names, where the profile has one for each of addresses.
 */
typedef struct {
    Profile *merged;
    double *self;
    double *total;
    guint *first_child; /* 0 for none */
    guint *next_sibling;
} Tree;

static void tree_clear(Tree *tree)
{
    profile_free(tree->merged);
    g_free(tree->self);
    g_free(tree->total);
    g_free(tree->first_child);
    g_free(tree->next_sibling);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tree, tree_clear)

static Tree merge(const Profile *profile)
{
    guint most = profile->nodes->len;
    Tree tree = {profile_new(""), g_new0(double, most), g_new0(double, most), g_new0(guint, most),
                 g_new0(guint, most)};
    g_autofree guint *place = g_new0(guint, most);
    for (guint i = PROFILE_ROOT + 1; i < most; i++) {
        const CallNode *node = PROFILE_NODE(profile, i);
        guint parent = place[node->parent];
        const CallNode *above = PROFILE_NODE(tree.merged, parent);
        /* A run of unnamed frames in one library says no more than one does. */
        if (parent != PROFILE_ROOT && !node->name && !above->name &&
            above->library == node->library)
            place[i] = parent;
        else
            place[i] = profile_descend(tree.merged, parent, node->name,
                                       node->name ? PROFILE_NO_LIBRARY : node->library);
    }
    for (guint i = 0; i < profile->samples->len; i++)
        tree.self[place[PROFILE_SAMPLE(profile, i)->node]] += PROFILE_SAMPLE(profile, i)->weight;
    for (guint i = tree.merged->nodes->len - 1; i > PROFILE_ROOT; i--) {
        guint parent = PROFILE_NODE(tree.merged, i)->parent;
        tree.total[i] += tree.self[i];
        tree.total[parent] += tree.total[i];
        tree.next_sibling[i] = tree.first_child[parent];
        tree.first_child[parent] = i;
    }
    tree.total[PROFILE_ROOT] += tree.self[PROFILE_ROOT];
    return tree;
}

typedef struct {
    Function function;
    guint open; /* how often it is on the stack of the node being visited */
} Tally;

static Tally *tally_of(GHashTable *tallies, const char *name)
{
    Tally *tally = g_hash_table_lookup(tallies, name);
    if (!tally) {
        tally = g_new0(Tally, 1);
        tally->function.name = name;
        g_hash_table_insert(tallies, (gpointer)name, tally);
    }
    return tally;
}

/* Depth first without recursion, since stacks can be very deep. A recursive function counts once.
 */
static GArray *tally_functions(const Tree *tree)
{
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint node = tree->first_child[PROFILE_ROOT]; node != PROFILE_ROOT;) {
        Tally *tally = tally_of(tallies, PROFILE_NODE(tree->merged, node)->name);
        tally->function.self += tree->self[node];
        tally->function.total += tally->open++ ? 0 : tree->total[node];
        guint next = tree->first_child[node];
        for (; !next && node != PROFILE_ROOT; node = PROFILE_NODE(tree->merged, node)->parent) {
            tally_of(tallies, PROFILE_NODE(tree->merged, node)->name)->open--;
            next = tree->next_sibling[node];
        }
        node = next;
    }
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
    GHashTableIter all;
    g_hash_table_iter_init(&all, tallies);
    for (gpointer name, tally; g_hash_table_iter_next(&all, &name, &tally);) {
        if (name && ((Tally *)tally)->function.total > 0)
            g_array_append_val(functions, ((Tally *)tally)->function);
    }
    return functions;
}

static int by_heat(gconstpointer a, gconstpointer b)
{
    const Function *first = a;
    const Function *second = b;
    if (first->self != second->self)
        return first->self > second->self ? -1 : 1;
    if (first->total != second->total)
        return first->total > second->total ? -1 : 1;
    if (first->calls != second->calls)
        return first->calls > second->calls ? -1 : 1;
    return strcmp(first->name, second->name);
}

static double share_of(double cost, double whole)
{
    return whole > 0 ? round(fmin(cost / whole, 1) * 1e5) / 1e5 : 0;
}

static json_t *json_name(const char *name)
{
    g_autofree char *text = text_printable(name, strlen(name), LONGEST_NAME);
    return json_string(text);
}

static json_t *list_functions(const Profile *profile, const Tree *tree, double whole, size_t most)
{
    g_autoptr(GArray) functions =
        profile->functions->len ? g_array_copy(profile->functions) : tally_functions(tree);
    g_array_sort(functions, by_heat);
    json_t *listed = json_array();
    for (guint i = 0; i < MIN(functions->len, most); i++) {
        const Function *function = &g_array_index(functions, Function, i);
        json_array_append_new(listed,
                              json_pack("{so sf sf so*}", "name", json_name(function->name), "self",
                                        share_of(function->self, whole), "total",
                                        share_of(function->total, whole), "calls",
                                        function->calls > 0
                                            ? json_integer((json_int_t)fmin(function->calls, 9e18))
                                            : NULL));
    }
    return listed;
}

static json_t *label_of(const Profile *profile, const CallNode *node)
{
    const char *library = node->library >= 0
                              ? program_file_name(PROFILE_LIBRARY(profile, node->library)->path)
                              : "unknown";
    g_autofree char *unnamed = g_strdup_printf(*library == '[' ? "%s" : "[%s]", library);
    return json_name(node->name ? node->name : unnamed);
}

static void list_boxes(const Profile *profile, const Tree *tree, guint parent, int depth,
                       double whole, json_t *boxes)
{
    for (guint node = tree->first_child[parent]; node && depth < MOST_BOX_DEPTH;
         node = tree->next_sibling[node]) {
        if (!(tree->total[node] > narrowest_box * whole) || json_array_size(boxes) >= MOST_BOXES)
            continue;
        json_array_append_new(boxes, json_pack("[iof]", depth,
                                               label_of(profile, PROFILE_NODE(tree->merged, node)),
                                               share_of(tree->total[node], whole)));
        list_boxes(profile, tree, node, depth + 1, whole, boxes);
    }
}

json_t *summary_of(const Profile *profile, size_t most_functions)
{
    g_auto(Tree) tree = merge(profile);
    double whole = profile->whole > 0 ? profile->whole : tree.total[PROFILE_ROOT];
    json_t *boxes = json_array();
    list_boxes(profile, &tree, PROFILE_ROOT, 0, fmax(whole, tree.total[PROFILE_ROOT]), boxes);
    g_auto(GStrv) events = g_strsplit(profile->events, " ", 64);
    return json_pack("{ss so* so* so so}", "kind", profile->kind, "samples",
                     profile->sample_count >= 0 ? json_integer(profile->sample_count) : NULL,
                     "events", *events ? json_from_strings((const char *const *)events) : NULL,
                     "functions", list_functions(profile, &tree, whole, most_functions), "flame",
                     boxes);
}
