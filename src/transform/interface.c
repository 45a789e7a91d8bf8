#include "transform/interface.h"

#include "analysis/calls.h"

/* What one function uses. */
typedef struct {
    u32_vec variables;
    bool has_callees_too;
} used_globals;

bool interface_lists(const ir_module *m, const ir_inst *global)
{
    SpvStorageClass storage = ir_storage_of(m, global->type);
    return ir_is_variable(global) && (m->version >= SPIRV_VERSION(1, 4) || storage == SpvStorageClassInput ||
                                      storage == SpvStorageClassOutput);
}

/* A function uses a variable through the constants and initializers that name it, too. */
static void note_users(const ir_module *m, arena *a, const call_graph *graph, used_globals *used,
                       ir_id variable)
{
    u32_vec ids = {0};
    map seen = {0};
    VEC_PUSH(a, &ids, variable);
    VEC_EACH(i, &ids)
        IR_EACH_USE(use, m, ids.items[i]) {
            const ir_inst *user = use->user;
            const ir_function *function = ir_function_of(user);
            if (function) {
                u32_vec *own = &used[call_graph_node(graph, function->def->id) - graph->nodes].variables;
                if (!own->count || VEC_LAST(own) != variable)
                    VEC_PUSH(a, own, variable);
            } else if ((ir_is_variable(user) || ir_is_constant(user)) && !map_get(&seen, user->id)) {
                map_put(a, &seen, user->id, 1);
                VEC_PUSH(a, &ids, user->id);
            }
        }
}

/* With many entry points, walking all the calls of each would be quadratic. So where a function and all that
 * it calls use only a few variables, it takes over their lists. */
static void take_from_callees(arena *a, const call_graph *graph, used_globals *used, uint32_t index)
{
    enum { FEW = 32 };
    u32_vec *own = &used[index].variables;
    VEC_EACH(i, &graph->nodes[index].calls) {
        const used_globals *callee =
            &used[call_graph_node(graph, ir_callee(graph->nodes[index].calls.items[i])) - graph->nodes];
        if (!callee->has_callees_too || own->count > FEW || callee->variables.count > FEW)
            return;
        VEC_EACH(k, &callee->variables)
            if (!u32_vec_contains(own, callee->variables.items[k]))
                VEC_PUSH(a, own, callee->variables.items[k]);
    }
    used[index].has_callees_too = true;
}

/* By each function's index in the call graph. */
static used_globals *find_used_globals(const ir_module *m, arena *a, const call_graph *graph)
{
    used_globals *used = ARENA_ARRAY(a, used_globals, graph->count);
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (interface_lists(m, global))
            note_users(m, a, graph, used, global->id);
    for (uint32_t i = 0; i < graph->count; i++)
        take_from_callees(a, graph, used, i);
    return used;
}

static void add_once(arena *a, map *seen, u32_vec *list, ir_id id)
{
    if (!map_get(seen, id))
        VEC_PUSH(a, list, id);
    map_put(a, seen, id, 1);
}

static void complete(ir_module *m, arena *a, const call_graph *graph, const used_globals *used,
                     ir_inst *entry_point)
{
    map seen = {0};
    for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++)
        map_put(a, &seen, entry_point->ops[i], 1);
    u32_vec missing = {0};
    u32_vec reached = {0};
    VEC_PUSH(a, &reached, ir_entry_function(entry_point));
    VEC_EACH(i, &reached) {
        const call_node *node = call_graph_node(graph, reached.items[i]);
        const used_globals *own = &used[node - graph->nodes];
        VEC_EACH(k, &own->variables)
            add_once(a, &seen, &missing, own->variables.items[k]);
        for (uint32_t k = 0; k < node->calls.count && !own->has_callees_too; k++)
            add_once(a, &seen, &reached, ir_callee(node->calls.items[k]));
    }
    ir_append_operands(m, entry_point, missing.items, missing.count);
}

void interface_update(ir_module *m)
{
    if (!m->sections[IR_ENTRY_POINTS].first)
        return;
    arena a = arena_make(m->pool), scratch = arena_make(m->pool);
    call_graph graph = call_graph_make(m, &a);
    const used_globals *used = find_used_globals(m, &a, &graph);
    IR_EACH(inst, &m->sections[IR_ENTRY_POINTS]) {
        if (inst->op == SpvOpEntryPoint)
            complete(m, &scratch, &graph, used, inst);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    arena_release(&a);
}

void interface_trim(pass_context *c, uint32_t mark)
{
    IR_EACH(entry_point, &c->m->sections[IR_ENTRY_POINTS]) {
        u32_vec ops = {0};
        for (uint32_t i = 0, start = ir_interface_start(entry_point); i < entry_point->count; i++)
            if (i < start || pass_mark(c, entry_point->ops[i]) != mark)
                VEC_PUSH(&c->scratch, &ops, entry_point->ops[i]);
        if (ops.count != entry_point->count)
            ir_rewrite(c->m, entry_point, SpvOpEntryPoint, 0, ops.items, ops.count);
    }
}

void interface_relist(pass_context *c)
{
    ir_module *m = c->m;
    uint32_t lists = 0;
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        u32_vec ops = {0};
        lists++;
        for (uint32_t i = 0, start = ir_interface_start(entry_point); i < entry_point->count; i++) {
            ir_id id = entry_point->ops[i];
            bool is_repeated = m->version >= SPIRV_VERSION(1, 4) && pass_mark(c, id) == lists;
            if (i < start || (interface_lists(m, ir_def(m, id)) && !is_repeated))
                VEC_PUSH(&c->scratch, &ops, id);
            if (i >= start)
                pass_set_mark(c, id, lists);
        }
        if (ops.count != entry_point->count)
            ir_rewrite(m, entry_point, SpvOpEntryPoint, 0, ops.items, ops.count);
    }
    bool may_lack_one = lists > 1;
    IR_EACH(global, &m->sections[IR_GLOBALS])
        may_lack_one |= interface_lists(m, global) && !pass_mark(c, global->id);
    if (may_lack_one)
        interface_update(m);
}
