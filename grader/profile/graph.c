#include "grader/profile/graph.h"

#include <math.h>

enum { MOST_DEPTH = 100, MOST_NODES = 100000 };

static const double smallest_share = 1e-3;

static void free_function(gpointer data)
{
    GraphFunction *entry = data;
    g_clear_pointer(&entry->callees, g_hash_table_unref);
    g_free(entry);
}

Graph graph_new(Profile *profile)
{
    return (Graph){profile, g_hash_table_new(NULL, NULL),
                   g_ptr_array_new_with_free_func(free_function)};
}

void graph_clear(Graph *graph)
{
    g_hash_table_unref(graph->by_name);
    g_ptr_array_unref(graph->functions);
}

GraphFunction *graph_function(Graph *graph, Span name)
{
    const char *interned = profile_intern_span(graph->profile, name);
    GraphFunction *entry = g_hash_table_lookup(graph->by_name, interned);
    if (!entry) {
        entry = g_new(GraphFunction, 1);
        *entry = (GraphFunction){.function.name = interned, .library = PROFILE_NO_LIBRARY};
        g_hash_table_insert(graph->by_name, (gpointer)interned, entry);
        g_ptr_array_add(graph->functions, entry);
    }
    return entry;
}

void graph_add_call(GraphFunction *caller, GraphFunction *callee, double cost)
{
    if (caller == callee)
        return;
    if (!caller->callees)
        caller->callees = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    double *sum = g_hash_table_lookup(caller->callees, callee);
    if (!sum)
        g_hash_table_insert(caller->callees, callee, sum = g_new0(double, 1));
    *sum += cost;
    callee->called_cost += cost;
}

static gboolean is_named(const GraphFunction *entry)
{
    return !g_str_has_prefix(entry->function.name, "0x") &&
           strcmp(entry->function.name, "???") != 0;
}

static void unfold(Profile *profile, GraphFunction *entry, guint parent, double cost, int depth)
{
    const char *name = is_named(entry) ? entry->function.name : NULL;
    guint node =
        profile_add_node(profile, (CallNode){parent, name, entry->library, PROFILE_NO_ADDRESS});
    double scale = cost / entry->function.total;
    entry->on_stack = TRUE;
    if (entry->callees && depth < MOST_DEPTH) {
        GHashTableIter calls;
        g_hash_table_iter_init(&calls, entry->callees);
        for (gpointer callee, sum; g_hash_table_iter_next(&calls, &callee, &sum);) {
            double part = fmin(*(double *)sum * scale, cost);
            if (((GraphFunction *)callee)->on_stack || !(part > smallest_share * profile->whole) ||
                profile->nodes->len > MOST_NODES)
                continue;
            unfold(profile, callee, node, part, depth + 1);
            cost -= part;
        }
    }
    entry->on_stack = FALSE;
    profile_add_sample(profile, node, 0, cost);
}

void graph_finish(Graph *graph)
{
    Profile *profile = graph->profile;
    double sum = 0;
    for (guint i = 0; i < graph->functions->len; i++) {
        Function *function = &((GraphFunction *)graph->functions->pdata[i])->function;
        function->total = fmax(function->total, function->self);
        sum += function->self;
    }
    profile->whole = fmax(profile->whole, sum);
    for (guint i = 0; i < graph->functions->len; i++) {
        GraphFunction *entry = graph->functions->pdata[i];
        if (is_named(entry))
            g_array_append_val(profile->functions, entry->function);
        double uncalled = entry->callees || entry->called_cost > 0
                              ? entry->function.total - entry->called_cost
                              : entry->function.self;
        if (uncalled > smallest_share * profile->whole)
            unfold(profile, entry, PROFILE_ROOT, uncalled, 0);
    }
}
