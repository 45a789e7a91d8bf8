#include "analysis/calls.h"

static void describe(const ir_module *m, arena *a, call_node *node)
{
    ir_id id = node->function->def->id;
    IR_EACH_IN_FUNCTION(inst, node->function)
        if (inst->op == SpvOpFunctionCall)
            VEC_PUSH(a, &node->calls, inst);
    node->is_external = ir_is_linked(m, id);
    IR_EACH_USE(use, m, id) {
        bool is_call = use->user->op == SpvOpFunctionCall && ir_use_index(use) == 0;
        node->is_entry_point |= use->user->op == SpvOpEntryPoint;
        node->is_external |= !is_call && !ir_is_debug_info(m, use->user);
    }
}

/* The state of one function in Tarjan's search for strongly connected components. */
typedef struct {
    uint32_t order, low, next_call;
    bool is_open;
} mark;

typedef struct {
    arena *arena;
    const call_graph *graph; /* In the module's order. */
    mark *marks;
    uint32_t visited;
    u32_vec path, open, finished;
} search;

static void enter(search *s, uint32_t node)
{
    s->visited++;
    s->marks[node] = (mark){s->visited, s->visited, 0, true};
    VEC_PUSH(s->arena, &s->path, node);
    VEC_PUSH(s->arena, &s->open, node);
}

static void lower(mark *own, uint32_t low)
{
    own->low = low < own->low ? low : own->low;
}

static void leave(search *s)
{
    uint32_t node = VEC_POP(&s->path);
    if (s->path.count)
        lower(&s->marks[VEC_LAST(&s->path)], s->marks[node].low);
    if (s->marks[node].low != s->marks[node].order)
        return;
    bool is_cycle = VEC_LAST(&s->open) != node;
    uint32_t member;
    do {
        member = VEC_POP(&s->open);
        s->marks[member].is_open = false;
        s->graph->nodes[member].is_recursive |= is_cycle;
        VEC_PUSH(s->arena, &s->finished, member);
    } while (member != node);
}

static void search_from(search *s, uint32_t start)
{
    enter(s, start);
    while (s->path.count) {
        uint32_t top = VEC_LAST(&s->path);
        call_node *node = &s->graph->nodes[top];
        if (s->marks[top].next_call == node->calls.count) {
            leave(s);
            continue;
        }
        uint32_t callee =
            map_get(&s->graph->index, ir_callee(node->calls.items[s->marks[top].next_call++])) - 1;
        node->is_recursive |= callee == top;
        if (!s->marks[callee].order)
            enter(s, callee);
        else if (s->marks[callee].is_open)
            lower(&s->marks[top], s->marks[callee].order);
    }
}

call_graph call_graph_make(ir_module *m, arena *a)
{
    call_graph graph = {0};
    IR_EACH_FUNCTION(function, m)
        map_put(a, &graph.index, function->def->id, ++graph.count);
    graph.nodes = ARENA_ARRAY(a, call_node, graph.count);
    IR_EACH_FUNCTION(function, m) {
        call_node *node = call_graph_node(&graph, function->def->id);
        node->function = function;
        describe(m, a, node);
        VEC_EACH(i, &node->calls) {
            call_node *callee = call_graph_node(&graph, ir_callee(node->calls.items[i]));
            VEC_PUSH(a, &callee->callers, node->calls.items[i]);
        }
    }

    search s = {.arena = a, .graph = &graph, .marks = ARENA_ARRAY(a, mark, graph.count)};
    for (uint32_t i = 0; i < graph.count; i++)
        if (!s.marks[i].order)
            search_from(&s, i);
    call_node *sorted = ARENA_ARRAY(a, call_node, graph.count);
    VEC_EACH(i, &s.finished) {
        sorted[i] = graph.nodes[s.finished.items[i]];
        map_put(a, &graph.index, sorted[i].function->def->id, i + 1);
    }
    graph.nodes = sorted;
    return graph;
}

ir_function_vec call_graph_reach(const call_graph *graph, arena *a, ir_id function)
{
    ir_function_vec reached = {0};
    map seen = {0};
    map_put(a, &seen, function, 1);
    VEC_PUSH(a, &reached, call_graph_node(graph, function)->function);
    VEC_EACH(i, &reached) {
        const call_node *node = call_graph_node(graph, reached.items[i]->def->id);
        VEC_EACH(j, &node->calls) {
            ir_id callee = ir_callee(node->calls.items[j]);
            if (map_get(&seen, callee))
                continue;
            map_put(a, &seen, callee, 1);
            VEC_PUSH(a, &reached, call_graph_node(graph, callee)->function);
        }
    }
    return reached;
}
