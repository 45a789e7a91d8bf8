/* The call graph, ordered by Tarjan's strongly connected components. Edits do not update it. */
#pragma once

#include "ir/ir.h"

typedef struct {
    ir_function *function;
    ir_inst_vec calls;   /* The OpFunctionCalls in it. */
    ir_inst_vec callers; /* Those that call it. */
    bool is_entry_point;
    /* An entry point, exported, or named by something other than a call: its signature must stay. */
    bool is_external;
    bool is_recursive; /* On a cycle of calls. */
} call_node;

typedef struct {
    call_node *nodes; /* Callees before their callers, cycles aside. */
    uint32_t count;
    map index; /* From a function's id to its index + 1. */
} call_graph;

call_graph call_graph_make(ir_module *m, arena *a);

static inline call_node *call_graph_node(const call_graph *graph, ir_id function)
{
    return &graph->nodes[map_get(&graph->index, function) - 1];
}

/* The function and all that it calls, each once, the function first. */
ir_function_vec call_graph_reach(const call_graph *graph, arena *a, ir_id function);
