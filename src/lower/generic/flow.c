/* Turns one function into a class_flow. */
#include "lower/generic/flow_builder.h"

static void call(flow_builder *f, ir_inst *inst)
{
    generic_state *g = f->g;
    const call_node *node = call_graph_node(&g->calls, ir_callee(inst));
    if (generic_is_opaque(node)) {
        builder_escape(f, inst);
        return;
    }
    const class_flow *callee = &g->flows[node - g->calls.nodes];
    uint32_t *ports = ARENA_ARRAY(&g->arena, uint32_t, callee->ports.count), port = 0;
    u32_vec roots = {0}, slots = {0};
    VEC_PUSH(&f->arena, &roots, builder_node(f, inst->id));
    IR_EACH_PARAM(param, node->function) {
        ir_id argument = inst->ops[roots.count];
        VEC_PUSH(&f->arena, &roots, builder_node(f, argument));
        if (generic_is_pointer(f->m, param->type))
            ports[port++] = builder_cell(f, argument);
    }
    memory_import(&f->memory, callee->summary, &roots, &slots);
    VEC_EACH(i, &slots)
        ports[port++] = builder_slot(f, slots.items[i]);
    uint32_t result = builder_is_generic(f, inst->id) ? builder_cell(f, inst->id) : 0;
    VEC_PUSH(&g->arena, &f->flow->steps, (flow_step){inst, result, 0, false, callee, ports});
}

static void return_value(flow_builder *f, ir_id value)
{
    builder_set_node(f, value, f->result_node);
    ir_id type = f->flow->node->function->def->type;
    if (ir_is_pointer(f->m, type))
        builder_add_step(f, CELL_RETURN,
                         generic_is_pointer(f->m, type) ? builder_cell(f, value)
                                                        : class_set_of(ir_storage_of(f->m, type)),
                         false);
}

static void read_inst(flow_builder *f, ir_inst *inst)
{
    bool is_pointer = ir_is_pointer(f->m, inst->type);
    f->inst = inst;
    if (is_pointer && generic_is_derivation(f->m, inst->op, ir_word(inst, IR_SOURCE))) {
        builder_derive(f, inst);
        return;
    }
    switch (inst->op) {
    case SpvOpVariable:
        builder_declare_variable(f, inst);
        break;
    case SpvOpLoad:
    case SpvOpStore:
        builder_access(f, ir_pointer(inst), inst->op == SpvOpStore ? ir_stored_value(inst) : 0);
        break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        builder_copy_memory(f, inst);
        break;
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCopyObject:
    case SpvOpGenericCastToPtr:
    case SpvOpGenericCastToPtrExplicit:
        IR_EACH_ID_OPERAND(i, inst)
            if (generic_holds_pointer(f->g, ir_type_of(f->m, inst->ops[i])))
                builder_pass_on(f, inst->ops[i], builder_node(f, inst->ops[i]));
        break;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
        builder_composite(f, inst);
        break;
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:
        if (is_pointer)
            builder_from_integer(f, inst);
        else if (ir_is_pointer(f->m, ir_type_of(f->m, ir_source(inst))))
            builder_expose(f, inst);
        break;
    case SpvOpFunctionCall:
        call(f, inst);
        break;
    case SpvOpReturnValue:
        return_value(f, ir_returned_value(inst));
        break;
    case SpvOpUndef:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
    case SpvOpGenericPtrMemSemantics:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        break;
    default:
        if (!generic_takes_any_class(f->m, inst) || generic_holds_pointer(f->g, inst->type))
            builder_escape(f, inst);
        else if (!ir_is_debug_info(f->m, inst))
            builder_view_operands(f, inst);
    }
}

/* Gives all mentions of one place in memory the first one's cell. */
static uint32_t resolve_cell(flow_builder *f, map *first, uint32_t cell)
{
    if (!map_get(&f->slots, cell))
        return cell;
    uint32_t node = memory_resolve(&f->memory, map_get(&f->slots, cell));
    if (node && !map_get(first, node))
        map_put(&f->arena, first, node, cell);
    return node ? map_get(first, node) : CELL_POOL;
}

static void finish_flow(flow_builder *f, const u32_vec *roots)
{
    class_flow *flow = f->flow;
    u32_vec slots = {0};
    map first = {0};
    flow->summary = memory_finish(&f->memory, roots, &slots, &flow->shares_pool);
    VEC_EACH(i, &slots)
        VEC_PUSH(&f->g->arena, &flow->ports, resolve_cell(f, &first, builder_slot(f, slots.items[i])));
    VEC_EACH(i, &flow->steps) {
        flow_step *step = &flow->steps.items[i];
        step->to = resolve_cell(f, &first, step->to);
        step->from = resolve_cell(f, &first, step->from);
        for (uint32_t j = 0; step->callee && j < step->callee->ports.count; j++)
            step->ports[j] = resolve_cell(f, &first, step->ports[j]);
    }
    VEC_EACH(i, &flow->values)
        flow->values.items[i].slot = resolve_cell(f, &first, flow->values.items[i].slot);
}

void generic_build_flow(generic_state *g, class_flow *flow)
{
    ir_function *function = flow->node->function;
    flow_builder f = {.g = g, .m = g->m, .flow = flow, .arena = arena_make(g->m->pool)};
    f.memory = memory_make(g, &f.arena);
    f.result_node = generic_holds_pointer(g, function->def->type) ? memory_new(&f.memory) : 0;
    flow->cell_count = CELL_FIRST;

    u32_vec roots = {0};
    VEC_PUSH(&f.arena, &roots, f.result_node);
    IR_EACH_PARAM(param, function) {
        VEC_PUSH(&f.arena, &roots, builder_node(&f, param->id));
        if (generic_is_pointer(g->m, param->type))
            VEC_PUSH(&g->arena, &flow->ports, builder_cell(&f, param->id));
    }
    flow->param_count = flow->ports.count;
    IR_EACH_IN_FUNCTION(inst, function)
        read_inst(&f, inst);
    finish_flow(&f, &roots);
    arena_release(&f.arena);
}
