/* The cell and the node of each value. */
#include "lower/generic/flow_builder.h"

flow_value *builder_value(flow_builder *f, ir_id id)
{
    if (!map_get(&f->values, id)) {
        VEC_PUSH(&f->g->arena, &f->flow->values, (flow_value){.id = id});
        map_put(&f->arena, &f->values, id, f->flow->values.count);
    }
    return &f->flow->values.items[map_get(&f->values, id) - 1];
}

bool builder_is_generic(const flow_builder *f, ir_id id)
{
    return generic_is_pointer(f->m, ir_type_of(f->m, id));
}

uint32_t builder_cell(flow_builder *f, ir_id pointer)
{
    if (!builder_is_generic(f, pointer))
        return class_set_of(ir_storage_at(f->m, pointer));
    if (ir_op_of(f->m, pointer) == SpvOpUndef || !ir_function_of(ir_def(f->m, pointer)))
        return map_get(&f->g->constants, pointer);
    flow_value *value = builder_value(f, pointer);
    if (!value->is_generic)
        value->cell = f->flow->cell_count++;
    value->is_generic = true;
    return value->cell;
}

/* Nodes may still be merged, so each mention of one gets a cell of its own. finish_flow unites them
 * afterwards. */
uint32_t builder_slot(flow_builder *f, uint32_t node)
{
    memory_mark_slot(&f->memory, node);
    map_put(&f->arena, &f->slots, f->flow->cell_count, node);
    return f->flow->cell_count++;
}

/* Other functions see a global too, so one that can hold a pointer has escaped. Null and undef point to
 * nothing, and never escape. */
static uint32_t node_of_global(flow_builder *f, const ir_inst *global)
{
    uint32_t node = memory_new(&f->memory);
    if (global->op == SpvOpConstantNull || global->op == SpvOpUndef)
        return node;
    ir_id pointee = ir_pointee(f->m, global->type);
    memory_view(&f->memory, node, pointee);
    if (!pointee || generic_holds_pointer(f->g, pointee))
        memory_escape(&f->memory, node);
    return node;
}

uint32_t builder_node(flow_builder *f, ir_id id)
{
    const ir_inst *def = ir_def(f->m, id);
    if (!generic_holds_pointer(f->g, def->type))
        return 0;
    if (!ir_function_of(def))
        return node_of_global(f, def);
    if (!map_get(&f->nodes, id))
        map_put(&f->arena, &f->nodes, id, memory_new(&f->memory));
    return map_get(&f->nodes, id);
}

void builder_set_node(flow_builder *f, ir_id id, uint32_t node)
{
    uint32_t own = builder_node(f, id);
    if (own && node)
        memory_merge(&f->memory, node, own);
}

void builder_add_step(flow_builder *f, uint32_t to, uint32_t from, bool drops_selector)
{
    VEC_PUSH(&f->g->arena, &f->flow->steps, (flow_step){f->inst, to, from, drops_selector, NULL, NULL});
}

void builder_flow_to_result(flow_builder *f, uint32_t from, bool drops_selector)
{
    if (builder_is_generic(f, f->inst->id))
        builder_add_step(f, builder_cell(f, f->inst->id), from, drops_selector);
}

void builder_pass_on(flow_builder *f, ir_id value, uint32_t node)
{
    builder_set_node(f, f->inst->id, node);
    if (builder_is_generic(f, f->inst->id))
        builder_flow_to_result(f, builder_cell(f, value), false);
}
