/* For formats that give costs by function and by call, and no stacks. */
#pragma once

#include "grader/profile/model.h"

typedef struct {
    Function function;
    int library;
    GHashTable *callees; /* GraphFunction to the double that its calls cost; may be NULL */
    double called_cost;
    gboolean on_stack;
} GraphFunction;

typedef struct {
    Profile *profile;
    GHashTable *by_name;
    GPtrArray *functions;
} Graph;

Graph graph_new(Profile *profile);
void graph_clear(Graph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)

/* The function of this name, which is added if it is new. The graph owns it. */
GraphFunction *graph_function(Graph *graph, Span name);

void graph_add_call(GraphFunction *caller, GraphFunction *callee, double cost);

/* Fills in the profile's functions, and a tree that splits each one's cost among its callers. */
void graph_finish(Graph *graph);
