/* Solves each flow for each set of classes that its callers bring, from the roots of the call graph down.
 * Sets only grow. When the sets at a call grow, it moves on to another instance of its callee. The earlier
 * one gave it only a subset of the classes, and is dropped in the end if nothing else calls it. */
#include "lower/generic/analysis.h"
#include "transform/clone.h"

typedef struct {
    generic_state *g;
    interner keys; /* A function's id, then the set at each of its ports. */
    VEC(instance *) made, stack, roots;
    u32_vec key;
    bool pool_has_grown, pool_is_read;
} solver;

static void add_classes(solver *s, instance *in, uint32_t cell, class_set classes)
{
    if (cell < CELL_POOL)
        return;
    class_set *set = cell == CELL_POOL ? &s->g->pool : &in->cells[cell - CELL_RETURN];
    class_set joined = *set | classes;
    /* A Generic pointer is its own selector. */
    if (s->g->target_has_generic && joined && !is_single_class(joined))
        joined = IN_UNKNOWN;
    if (joined == *set)
        return;
    *set = joined;
    s->pool_has_grown |= cell == CELL_POOL;
    const u32_vec *readers = &in->flow->readers[cell];
    for (uint32_t i = 0; i < readers->count && readers->items[i] < in->next_step; i++)
        VEC_PUSH(&s->g->arena, &in->stale_steps, readers->items[i]);
}

static class_set read_cell(solver *s, const instance *in, uint32_t cell)
{
    s->pool_is_read |= cell == CELL_POOL;
    return generic_classes_in(s->g, in, cell);
}

/* The instance for `s->key`. A new one is put on the stack. */
static instance *instance_for(solver *s, const class_flow *flow, const instance *caller, uint32_t step)
{
    arena *a = &s->g->arena;
    uint32_t number = interner_add(a, &s->keys, s->key.items, s->key.count);
    if (number <= s->made.count)
        return s->made.items[number - 1];
    instance *in = ARENA_NEW(a, instance);
    *in = (instance){.flow = flow, .caller = caller, .caller_step = step};
    in->cells = ARENA_ARRAY(a, class_set, flow->cell_count - CELL_RETURN);
    in->callees = ARENA_ARRAY(a, instance *, flow->steps.count);
    VEC_EACH(i, &flow->ports)
        add_classes(s, in, flow->ports.items[i], (class_set)s->key.items[1 + i]);
    VEC_PUSH(a, &s->made, in);
    VEC_PUSH(a, &s->stack, in);
    return in;
}

/* Returns the callee if that has to be solved first, or NULL once the call is done. */
static instance *run_call(solver *s, instance *in, uint32_t index)
{
    const flow_step *step = &in->flow->steps.items[index];
    const class_flow *flow = step->callee;
    s->key.count = 0;
    VEC_PUSH(&s->g->arena, &s->key, flow->node->function->def->id);
    VEC_EACH(i, &flow->ports)
        VEC_PUSH(&s->g->arena, &s->key, read_cell(s, in, step->ports[i]));
    instance *callee = instance_for(s, flow, in, index);
    if (VEC_LAST(&s->stack) != in)
        return callee;
    in->callees[index] = callee;
    add_classes(s, in, step->to, generic_classes_in(s->g, callee, CELL_RETURN));
    for (uint32_t i = flow->param_count; i < flow->ports.count; i++)
        add_classes(s, in, step->ports[i], generic_classes_in(s->g, callee, flow->ports.items[i]));
    return NULL;
}

static void advance(solver *s, instance *in)
{
    while (in->stale_steps.count || in->next_step < in->flow->steps.count) {
        uint32_t index = in->stale_steps.count ? VEC_POP(&in->stale_steps) : in->next_step++;
        const flow_step *step = &in->flow->steps.items[index];
        if (step->callee && run_call(s, in, index)) {
            VEC_PUSH(&s->g->arena, &in->stale_steps, index);
            return;
        }
        class_set classes = read_cell(s, in, step->from);
        add_classes(s, in, step->to,
                    classes | (step->drops_selector && is_mixed_class(classes) ? IN_UNKNOWN : 0));
    }
    s->stack.count--;
}

static bool check_clones(const generic_state *g, uint64_t count, const instance *in)
{
    return check_clone_budget(g->pass, count, in->flow->node->function->def,
                              "declare the address spaces of this function's parameters");
}

static bool solve_root(solver *s, const class_flow *flow)
{
    generic_state *g = s->g;
    const call_node *node = flow->node;
    const ir_inst *def = node->function->def;
    /* Where the target lacks Generic, no other module has such a pointer to bring. */
    bool is_open = node->is_recursive || (g->target_has_generic ? node->is_external : node->is_entry_point);
    s->key.count = 0;
    VEC_PUSH(&g->arena, &s->key, def->id);
    VEC_EACH(i, &flow->ports)
        VEC_PUSH(&g->arena, &s->key, is_open ? IN_UNKNOWN : 0);
    instance *in = instance_for(s, flow, NULL, 0);
    VEC_PUSH(&g->arena, &s->roots, in);
    if (is_open && generic_is_pointer(g->m, def->type))
        add_classes(s, in, CELL_RETURN, IN_UNKNOWN);
    if (is_open && (flow->shares_pool || generic_reaches(g, ir_function_type(def)))) {
        add_classes(s, in, CELL_POOL, IN_UNKNOWN);
        g->needs_generic = true;
    }
    /* It is not yet known which instances will become clones, so the budget is charged for one in eight. */
    while (s->stack.count) {
        uint32_t reached = s->made.count / 8;
        if (reached > g->calls.count && !check_clones(g, reached - g->calls.count, VEC_LAST(&s->stack)))
            return false;
        advance(s, VEC_LAST(&s->stack));
    }
    return true;
}

/* Callees first, so that a root's own instance exists before any caller asks for the same one. */
static bool solve_roots(solver *s)
{
    for (uint32_t i = 0; i < s->g->calls.count; i++) {
        const call_node *node = &s->g->calls.nodes[i];
        bool is_root = node->is_external || node->is_recursive || !node->callers.count;
        if (node->function->first && is_root && !solve_root(s, &s->g->flows[i]))
            return false;
    }
    return true;
}

static void reach(generic_state *g, instance *in)
{
    if (!in || in->function)
        return;
    in->function = in->flow->node->function;
    VEC_PUSH(&g->arena, &g->instances, in);
    for (uint32_t cell = CELL_RETURN; cell < in->flow->cell_count; cell++)
        g->needs_generic |= generic_classes_in(g, in, cell) & IN_UNKNOWN;
}

static bool collect_instances(solver *s)
{
    generic_state *g = s->g;
    VEC_EACH(i, &s->roots)
        reach(g, s->roots.items[i]);
    VEC_EACH(i, &g->instances)
        VEC_EACH(j, &g->instances.items[i]->flow->steps)
            reach(g, g->instances.items[i]->callees[j]);
    uint32_t originals = 0;
    IR_EACH_FUNCTION(function, g->m)
        originals += function->first != NULL;
    return g->instances.count <= originals ||
           check_clones(g, g->instances.count - originals, VEC_LAST(&g->instances));
}

static void find_readers(arena *a, class_flow *flow)
{
    flow->readers = ARENA_ARRAY(a, u32_vec, flow->cell_count);
    VEC_EACH(i, &flow->steps) {
        const flow_step *step = &flow->steps.items[i];
        if (step->from >= CELL_FIRST)
            VEC_PUSH(a, &flow->readers[step->from], i);
        for (uint32_t j = 0; step->callee && j < step->callee->ports.count; j++)
            if (step->ports[j] >= CELL_FIRST)
                VEC_PUSH(a, &flow->readers[step->ports[j]], i);
    }
}

bool generic_solve(generic_state *g)
{
    for (uint32_t i = 0; i < g->calls.count; i++)
        find_readers(&g->arena, &g->flows[i]);
    /* Every instance may have read the pool, so each time that grows we start again. */
    for (;;) {
        solver s = {.g = g};
        if (!solve_roots(&s))
            return false;
        if (s.pool_is_read && !g->pool) /* Whatever is read was not stored as a pointer. */
            g->pool = IN_UNKNOWN;
        else if (!s.pool_is_read || !s.pool_has_grown)
            return collect_instances(&s);
    }
}
