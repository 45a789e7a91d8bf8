#include "transform/interface.h"

#include "analysis/calls.h"

static bool must_be_listed(const ir_module *m, const ir_inst *global)
{
    SpvStorageClass storage = ir_storage_of(m, global->type);
    return ir_is_variable(global) && (m->version >= SPIRV_VERSION(1, 4) || storage == SpvStorageClassInput ||
                                      storage == SpvStorageClassOutput);
}

/* A function uses a variable through the constants and initializers that name it, too. */
static void note_users(const ir_module *m, arena *a, const call_graph *graph, u32_vec *used, ir_id variable)
{
    u32_vec ids = {0};
    map seen = {0};
    VEC_PUSH(a, &ids, variable);
    VEC_EACH(i, &ids)
        IR_EACH_USE(use, m, ids.items[i]) {
            const ir_inst *user = use->user;
            const ir_function *function = ir_function_of(user);
            if (function) {
                u32_vec *own = &used[call_graph_node(graph, function->def->id) - graph->nodes];
                if (!own->count || VEC_LAST(own) != variable)
                    VEC_PUSH(a, own, variable);
            } else if ((ir_is_variable(user) || ir_is_constant(user)) && !map_get(&seen, user->id)) {
                map_put(a, &seen, user->id, 1);
                VEC_PUSH(a, &ids, user->id);
            }
        }
}

/* For each function, by its index in the call graph, the variables that it uses itself. */
static u32_vec *find_used_globals(const ir_module *m, arena *a, const call_graph *graph)
{
    u32_vec *used = ARENA_ARRAY(a, u32_vec, graph->count);
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (must_be_listed(m, global))
            note_users(m, a, graph, used, global->id);
    return used;
}

static void complete(ir_module *m, arena *a, const call_graph *graph, const u32_vec *used,
                     ir_inst *entry_point)
{
    map listed = {0};
    for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++)
        map_put(a, &listed, entry_point->ops[i], 1);
    u32_vec missing = {0};
    ir_function_vec reached = call_graph_reach(graph, a, ir_entry_function(entry_point));
    VEC_EACH(i, &reached) {
        const u32_vec *own = &used[call_graph_node(graph, reached.items[i]->def->id) - graph->nodes];
        VEC_EACH(j, own) {
            if (!map_get(&listed, own->items[j]))
                VEC_PUSH(a, &missing, own->items[j]);
            map_put(a, &listed, own->items[j], 1);
        }
    }
    ir_append_operands(m, entry_point, missing.items, missing.count);
}

void interface_update(ir_module *m)
{
    if (!m->sections[IR_ENTRY_POINTS].first)
        return;
    arena a = arena_make(m->pool), scratch = arena_make(m->pool);
    call_graph graph = call_graph_make(m, &a);
    const u32_vec *used = find_used_globals(m, &a, &graph);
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
