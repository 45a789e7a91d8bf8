/* Turns one function into a class_flow. */
#include "lower/address_space/generic_memory.h"

#include "analysis/addresses.h"
#include "analysis/derived.h"
#include "ir/kinds.h"
#include "ir/types.h"

typedef struct {
    generic_state *g;
    ir_module *m;
    class_flow *flow;
    arena arena;
    memory_graph memory;
    map nodes;  /* From a pointer to the node that it addresses, and from an aggregate to its own. */
    map values; /* From an id to its index + 1 in the flow's. */
    map slots;  /* From a cell that stands for memory to its node. */
    uint32_t result_node;
    ir_inst *inst;
} flow_builder;

/* ---- Cells and nodes */

static flow_value *value_of(flow_builder *f, ir_id id)
{
    if (!map_get(&f->values, id)) {
        VEC_PUSH(&f->g->arena, &f->flow->values, (flow_value){.id = id});
        map_put(&f->arena, &f->values, id, f->flow->values.count);
    }
    return &f->flow->values.items[map_get(&f->values, id) - 1];
}

static bool is_generic(const flow_builder *f, ir_id id)
{
    return generic_is_pointer(f->m, ir_type_of(f->m, id));
}

static uint32_t cell_of(flow_builder *f, ir_id pointer)
{
    if (!is_generic(f, pointer))
        return class_set_of(ir_storage_at(f->m, pointer));
    if (ir_op_of(f->m, pointer) == SpvOpUndef || !ir_function_of(ir_def(f->m, pointer)))
        return map_get(&f->g->constants, pointer);
    flow_value *value = value_of(f, pointer);
    if (!value->is_generic)
        value->cell = f->flow->cell_count++;
    value->is_generic = true;
    return value->cell;
}

/* Nodes go on being merged, so each mention gets a cell, and finish_flow makes them one. */
static uint32_t slot_at(flow_builder *f, uint32_t node)
{
    memory_mark_slot(&f->memory, node);
    map_put(&f->arena, &f->slots, f->flow->cell_count, node);
    return f->flow->cell_count++;
}

/* Other functions see a global too, so one that can hold a pointer is lost. Null and undef join nothing. */
static uint32_t node_of_global(flow_builder *f, const ir_inst *global)
{
    uint32_t node = memory_new(&f->memory);
    if (global->op == SpvOpConstantNull || global->op == SpvOpUndef)
        return node;
    ir_id pointee = ir_pointee(f->m, global->type);
    memory_view(&f->memory, node, pointee);
    if (!pointee || generic_holds_pointer(f->g, pointee))
        memory_lose(&f->memory, node);
    return node;
}

/* 0 for a value with no pointer in it. */
static uint32_t node_of(flow_builder *f, ir_id id)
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

static void set_node(flow_builder *f, ir_id id, uint32_t node)
{
    uint32_t own = node_of(f, id);
    if (own && node)
        memory_merge(&f->memory, node, own);
}

static void add_step(flow_builder *f, uint32_t to, uint32_t from, bool drops_selector)
{
    VEC_PUSH(&f->g->arena, &f->flow->steps, (flow_step){f->inst, to, from, drops_selector, NULL, NULL});
}

static void flow_to_result(flow_builder *f, uint32_t from, bool drops_selector)
{
    if (is_generic(f, f->inst->id))
        add_step(f, cell_of(f, f->inst->id), from, drops_selector);
}

static void pass_on(flow_builder *f, ir_id value, uint32_t node)
{
    set_node(f, f->inst->id, node);
    if (is_generic(f, f->inst->id))
        flow_to_result(f, cell_of(f, value), false);
}

/* ---- Memory */

/* The result is the `type` that is kept at `node`. */
static void read_from(flow_builder *f, uint32_t node, ir_id type, bool has_selector)
{
    memory_view(&f->memory, node, type);
    if (!ir_is_pointer(f->m, type)) {
        set_node(f, f->inst->id, node);
        return;
    }
    set_node(f, f->inst->id, memory_target(&f->memory, node));
    bool is_slot = generic_is_pointer(f->m, type);
    flow_to_result(f, is_slot ? slot_at(f, node) : class_set_of(ir_storage_of(f->m, type)), !has_selector);
}

static void write_to(flow_builder *f, uint32_t node, ir_id type, ir_id value)
{
    memory_view(&f->memory, node, type);
    set_node(f, value, ir_is_pointer(f->m, type) ? memory_target(&f->memory, node) : node);
    if (generic_is_pointer(f->m, type)) {
        uint32_t slot = slot_at(f, node);
        add_step(f, slot, cell_of(f, value), false);
    }
}

static void access(flow_builder *f, ir_id address, ir_id stored)
{
    ir_id type = ir_pointee_of(f->m, address);
    uint32_t node = node_of(f, address);
    bool is_shadowed = false;
    if (generic_is_pointer(f->m, type)) {
        uint32_t slot = slot_at(f, node);
        flow_value *value = value_of(f, address);
        value->has_slot = true;
        value->slot = slot;
        is_shadowed = value->is_shadowed;
    }
    if (stored)
        write_to(f, node, type, stored);
    else
        read_from(f, node, type, is_shadowed);
}

static void declare_variable(flow_builder *f, ir_inst *variable)
{
    memory_view(&f->memory, node_of(f, variable->id), ir_pointee_of(f->m, variable->id));
    flow_to_result(f, IN_FUNCTION, false);
    if (variable->count > 1) {
        access(f, variable->id, variable->ops[1]);
        return;
    }
    if (!generic_reaches(f->g, variable->type))
        return;
    derived_pointers derived = derived_from(f->m, &f->arena, variable, true);
    bool is_cast = false;
    VEC_EACH(i, &derived.pointers)
        is_cast |= derived.pointers.items[i]->op == SpvOpBitcast;
    VEC_EACH(i, &derived.uses) {
        const pointer_use *use = &derived.uses.items[i];
        ir_id type = ir_pointee_of(f->m, use->pointer);
        /* Nothing but a store of a pointer may change one, or its selector would go stale. */
        bool is_plain = generic_is_pointer(f->m, type) || (!is_cast && !generic_reaches(f->g, type));
        if (!(is_load_or_store(use) && is_plain) && !ir_is_lifetime_marker(use->user))
            return;
    }
    VEC_EACH(i, &derived.pointers)
        value_of(f, derived.pointers.items[i]->id)->is_shadowed = true;
}

static const ir_inst *before_casts(const ir_module *m, ir_id pointer)
{
    const ir_inst *def = ir_def(m, pointer);
    for (int i = 0; i < 8 && (def->op == SpvOpBitcast || def->op == SpvOpPtrCastToGeneric); i++)
        if (ir_is_pointer(m, ir_type_of(m, def->ops[0])))
            def = ir_def(m, def->ops[0]);
    return def;
}

static void derive(flow_builder *f, const ir_inst *inst)
{
    ir_module *m = f->m;
    uint32_t node = node_of(f, inst->ops[0]), first = 1;
    ir_id type = ir_pointee_of(f->m, inst->ops[0]);
    uint64_t element = 0;
    if (ir_is_ptr_access_chain(inst) && (!ir_const_value(m, inst->ops[first++], &element) || element)) {
        memory_stride(&f->memory, node, type);
        /* This is how code gets from a member back to its struct. */
        if (generic_is_byte(m, type) && element >> (ir_width(m, ir_type_of(m, inst->ops[1])) - 1))
            memory_lose(&f->memory, node);
    }
    for (uint32_t i = first; i < inst->count; i++) {
        uint32_t member = 0;
        bool is_in_range = ir_const_u32_value(m, inst->ops[i], &member) && member < ir_member_count(m, type);
        node = memory_member(&f->memory, node, type, member);
        type = ir_indexed_type(m, type, inst->ops[i]);
        /* LLVM writes a byte offset from a struct as an index into the characters that it starts with. */
        if (!is_in_range && generic_is_byte(m, type))
            memory_stride(&f->memory, node, type);
    }
    pass_on(f, inst->ops[0], node);
}

/* Says whether the bytes may have a pointer among them. */
static bool view_copied(flow_builder *f, const ir_inst *copy, ir_id pointer, uint32_t node)
{
    ir_id type = ir_pointee(f->m, before_casts(f->m, pointer)->type);
    uint64_t size = 0;
    if (copy->op == SpvOpCopyMemory ||
        (ir_const_value(f->m, copy->ops[2], &size) && size <= size_of_type(&f->g->sizes, type)))
        memory_view(&f->memory, node, type);
    else
        memory_stride(&f->memory, node, type);
    return generic_holds_pointer(f->g, type) || generic_is_byte(f->m, type);
}

static void copy_memory(flow_builder *f, const ir_inst *copy)
{
    /* This is how a variable is zeroed or initialized. Any pointer among the bytes is null. */
    const ir_inst *origin = before_casts(f->m, copy->ops[1]);
    if (origin->op == SpvOpVariable && origin->ops[0] == SpvStorageClassUniformConstant &&
        origin->count > 1 && (!f->g->stored_constants || !generic_reaches(f->g, origin->type)) &&
        (ir_op_of(f->m, origin->ops[1]) == SpvOpConstantNull || generic_reaches(f->g, origin->type)))
        return;
    uint32_t target = node_of(f, copy->ops[0]), source = node_of(f, copy->ops[1]);
    bool may_hold = view_copied(f, copy, copy->ops[0], target);
    if (view_copied(f, copy, copy->ops[1], source) || may_hold)
        memory_merge(&f->memory, target, source);
}

/* The node and the type that the literal indices from ops[first] on lead to. */
static uint32_t walk(flow_builder *f, const ir_inst *inst, uint32_t first, uint32_t node, ir_id *type)
{
    for (uint32_t i = first; i < inst->count; i++) {
        node = memory_member(&f->memory, node, *type, inst->ops[i]);
        *type = ir_member_type(f->m, *type, inst->ops[i]);
    }
    return node;
}

static void composite(flow_builder *f, const ir_inst *inst)
{
    ir_id whole = inst->op == SpvOpCompositeExtract ? inst->ops[0] : inst->id, type = ir_type_of(f->m, whole);
    uint32_t node = node_of(f, whole);
    if (!node)
        return;
    if (inst->op == SpvOpCompositeExtract) {
        node = walk(f, inst, 1, node, &type);
        read_from(f, node, type, false);
    } else if (inst->op == SpvOpCompositeInsert) {
        set_node(f, inst->ops[1], node);
        node = walk(f, inst, 2, node, &type);
        write_to(f, node, type, inst->ops[0]);
    } else {
        for (uint32_t i = 0; i < inst->count; i++)
            write_to(f, memory_member(&f->memory, node, type, i), ir_member_type(f->m, type, i),
                     inst->ops[i]);
    }
}

/* ---- What we cannot follow */

static void lose(flow_builder *f, ir_id id)
{
    uint32_t node = node_of(f, id);
    if (node)
        memory_lose(&f->memory, node);
}

/* An address that is more than compared or subtracted may become a pointer again. */
static void expose(flow_builder *f, const ir_inst *conversion)
{
    IR_EACH_USE(use, f->m, conversion->id) {
        const ir_inst *user = use->user;
        bool is_difference = user->op == SpvOpISub && ir_op_of(f->m, user->ops[1]) == SpvOpConvertPtrToU;
        if (is_difference || ir_is_debug_info(f->m, user) ||
            (ir_class(user) == GRAMMAR_CLASS_RELATIONAL && user->op != SpvOpSelect))
            continue;
        lose(f, conversion->ops[0]);
        if (is_generic(f, conversion->ops[0]))
            add_step(f, CELL_POOL, cell_of(f, conversion->ops[0]), false);
        return;
    }
}

static void from_integer(flow_builder *f, const ir_inst *inst)
{
    ir_id source = address_source(f->m, inst->ops[0]);
    lose(f, inst->id);
    flow_to_result(f, source ? cell_of(f, source) : IN_UNKNOWN, true);
    if (!source && generic_reaches(f->g, ir_pointee_of(f->m, inst->id)))
        add_step(f, CELL_POOL, IN_UNKNOWN, false);
}

/* Code that we cannot see gets the operands as they are, and may do anything with them. */
static void escape(flow_builder *f, const ir_inst *inst)
{
    bool reaches = generic_reaches(f->g, inst->type);
    lose(f, inst->id);
    flow_to_result(f, IN_UNKNOWN, false);
    IR_EACH_ID_OPERAND(i, inst) {
        if (ir_op_of(f->m, inst->ops[i]) == SpvOpFunction)
            continue;
        lose(f, inst->ops[i]);
        reaches |= generic_reaches(f->g, ir_type_of(f->m, inst->ops[i]));
    }
    if (reaches) {
        add_step(f, CELL_POOL, IN_UNKNOWN, false);
        f->g->needs_generic = true;
    }
}

static void view_operands(flow_builder *f, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst)
        if (ir_is_pointer(f->m, ir_type_of(f->m, inst->ops[i])))
            memory_view(&f->memory, node_of(f, inst->ops[i]), ir_pointee_of(f->m, inst->ops[i]));
}

/* ---- Calls and the function */

static void call(flow_builder *f, ir_inst *inst)
{
    generic_state *g = f->g;
    const call_node *node = call_graph_node(&g->calls, inst->ops[0]);
    if (generic_is_opaque(node)) {
        escape(f, inst);
        return;
    }
    const class_flow *callee = &g->flows[node - g->calls.nodes];
    uint32_t *ports = ARENA_ARRAY(&g->arena, uint32_t, callee->ports.count), port = 0;
    u32_vec roots = {0}, slots = {0};
    VEC_PUSH(&f->arena, &roots, node_of(f, inst->id));
    IR_EACH_PARAM(param, node->function) {
        ir_id argument = inst->ops[roots.count];
        VEC_PUSH(&f->arena, &roots, node_of(f, argument));
        if (generic_is_pointer(f->m, param->type))
            ports[port++] = cell_of(f, argument);
    }
    memory_import(&f->memory, callee->outline, &roots, &slots);
    VEC_EACH(i, &slots)
        ports[port++] = slot_at(f, slots.items[i]);
    uint32_t result = is_generic(f, inst->id) ? cell_of(f, inst->id) : 0;
    VEC_PUSH(&g->arena, &f->flow->steps, (flow_step){inst, result, 0, false, callee, ports});
}

static void return_value(flow_builder *f, ir_id value)
{
    set_node(f, value, f->result_node);
    ir_id type = f->flow->node->function->def->type;
    if (ir_is_pointer(f->m, type))
        add_step(f, CELL_RETURN,
                 generic_is_pointer(f->m, type) ? cell_of(f, value) : class_set_of(ir_storage_of(f->m, type)),
                 false);
}

static void read_inst(flow_builder *f, ir_inst *inst)
{
    bool is_pointer = ir_is_pointer(f->m, inst->type);
    f->inst = inst;
    if (is_pointer && generic_is_derivation(f->m, inst->op, ir_word(inst, 0))) {
        derive(f, inst);
        return;
    }
    switch (inst->op) {
    case SpvOpVariable:
        declare_variable(f, inst);
        break;
    case SpvOpLoad:
    case SpvOpStore:
        access(f, inst->ops[0], inst->op == SpvOpStore ? inst->ops[1] : 0);
        break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        copy_memory(f, inst);
        break;
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCopyObject:
    case SpvOpGenericCastToPtr:
    case SpvOpGenericCastToPtrExplicit:
        IR_EACH_ID_OPERAND(i, inst)
            if (generic_holds_pointer(f->g, ir_type_of(f->m, inst->ops[i])))
                pass_on(f, inst->ops[i], node_of(f, inst->ops[i]));
        break;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
        composite(f, inst);
        break;
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:
        if (is_pointer)
            from_integer(f, inst);
        else if (ir_is_pointer(f->m, ir_type_of(f->m, inst->ops[0])))
            expose(f, inst);
        break;
    case SpvOpFunctionCall:
        call(f, inst);
        break;
    case SpvOpReturnValue:
        return_value(f, inst->ops[0]);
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
            escape(f, inst);
        else if (!ir_is_debug_info(f->m, inst))
            view_operands(f, inst);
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
    flow->outline = memory_finish(&f->memory, roots, &slots, &flow->shares_pool);
    VEC_EACH(i, &slots)
        VEC_PUSH(&f->g->arena, &flow->ports, resolve_cell(f, &first, slot_at(f, slots.items[i])));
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
        VEC_PUSH(&f.arena, &roots, node_of(&f, param->id));
        if (generic_is_pointer(g->m, param->type))
            VEC_PUSH(&g->arena, &flow->ports, cell_of(&f, param->id));
    }
    flow->param_count = flow->ports.count;
    IR_EACH_BLOCK(block, function)
        IR_EACH(inst, &block->insts)
            read_inst(&f, inst);
    finish_flow(&f, &roots);
    arena_release(&f.arena);
}
