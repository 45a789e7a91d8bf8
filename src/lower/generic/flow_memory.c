/* How classes pass through memory, access chains and aggregates. */
#include "lower/generic/flow_builder.h"

#include "analysis/bounds.h"
#include "analysis/pointer_uses.h"

/* The result is the `type` that is kept at `node`. */
static void read_from(flow_builder *f, uint32_t node, ir_id type, bool has_selector)
{
    memory_view(&f->memory, node, type);
    if (!ir_is_pointer(f->m, type)) {
        builder_set_node(f, f->inst->id, node);
        return;
    }
    builder_set_node(f, f->inst->id, memory_target(&f->memory, node));
    bool is_slot = generic_is_pointer(f->m, type);
    builder_flow_to_result(f, is_slot ? builder_slot(f, node) : class_set_of(ir_storage_of(f->m, type)),
                           !has_selector);
}

static void write_to(flow_builder *f, uint32_t node, ir_id type, ir_id value)
{
    memory_view(&f->memory, node, type);
    builder_set_node(f, value, ir_is_pointer(f->m, type) ? memory_target(&f->memory, node) : node);
    if (generic_is_pointer(f->m, type)) {
        uint32_t slot = builder_slot(f, node);
        builder_add_step(f, slot, builder_cell(f, value), false);
    }
}

void builder_access(flow_builder *f, ir_id address, ir_id stored)
{
    ir_id type = ir_pointee_of(f->m, address);
    uint32_t node = builder_node(f, address);
    bool is_shadowed = false;
    if (generic_is_pointer(f->m, type)) {
        uint32_t slot = builder_slot(f, node);
        flow_value *value = builder_value(f, address);
        value->has_slot = true;
        value->slot = slot;
        is_shadowed = value->is_shadowed;
    }
    if (stored)
        write_to(f, node, type, stored);
    else
        read_from(f, node, type, is_shadowed);
}

void builder_declare_variable(flow_builder *f, ir_inst *variable)
{
    memory_view(&f->memory, builder_node(f, variable->id), ir_pointee_of(f->m, variable->id));
    builder_flow_to_result(f, IN_FUNCTION, false);
    if (variable->count > 1) {
        builder_access(f, variable->id, ir_initializer(variable));
        return;
    }
    if (!generic_reaches(f->g, variable->type))
        return;
    pointer_uses derived = pointer_uses_of(f->m, &f->arena, variable, true);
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
        builder_value(f, derived.pointers.items[i]->id)->is_shadowed = true;
}

static const ir_inst *before_casts(const ir_module *m, ir_id pointer)
{
    const ir_inst *def = ir_def(m, pointer);
    for (int i = 0; i < 8 && (def->op == SpvOpBitcast || def->op == SpvOpPtrCastToGeneric); i++)
        if (ir_is_pointer(m, ir_type_of(m, ir_source(def))))
            def = ir_def(m, ir_source(def));
    return def;
}

void builder_derive(flow_builder *f, const ir_inst *inst)
{
    ir_module *m = f->m;
    uint32_t node = builder_node(f, ir_source(inst)), first = 1;
    ir_id type = ir_pointee_of(f->m, ir_source(inst));
    uint64_t element = 0;
    if (ir_is_ptr_access_chain(inst) && (!ir_const_value(m, inst->ops[first++], &element) || element)) {
        memory_stride(&f->memory, node, type);
        /* This is how code gets from a member back to its struct. */
        if (generic_is_byte(m, type) && element >> (ir_width(m, ir_type_of(m, ir_element(inst))) - 1))
            memory_escape(&f->memory, node);
    }
    for (uint32_t i = first; i < inst->count; i++) {
        uint32_t member = 0;
        bool is_in_range = ir_const_u32_value(m, inst->ops[i], &member) && member < ir_member_count(m, type);
        if (!index_is_in_range(m, type, inst->ops[i]) && generic_reaches(f->g, type))
            memory_overrun(&f->memory, node, ir_is_constant(ir_def(m, inst->ops[i])));
        node = memory_member(&f->memory, node, type, member);
        type = ir_indexed_type(m, type, inst->ops[i]);
        /* LLVM writes a byte offset from a struct as an index into the characters that it starts with. */
        if (!is_in_range && generic_is_byte(m, type))
            memory_stride(&f->memory, node, type);
    }
    builder_pass_on(f, ir_source(inst), node);
}

/* Says whether the bytes may have a pointer among them. */
static bool view_copied(flow_builder *f, const ir_inst *copy, ir_id pointer, uint32_t node)
{
    ir_id type = ir_pointee(f->m, before_casts(f->m, pointer)->type);
    uint64_t size = 0;
    if (copy->op == SpvOpCopyMemory ||
        (ir_const_value(f->m, ir_copy_size(copy), &size) && size <= size_of_type(&f->g->sizes, type)))
        memory_view(&f->memory, node, type);
    else
        memory_stride(&f->memory, node, type);
    return generic_holds_pointer(f->g, type) || generic_is_byte(f->m, type);
}

void builder_copy_memory(flow_builder *f, const ir_inst *copy)
{
    /* This is how a variable is zeroed or initialized. Any pointer among the bytes is null. */
    const ir_inst *origin = before_casts(f->m, ir_copy_source(copy));
    if (origin->op == SpvOpVariable && ir_storage_class(origin) == SpvStorageClassUniformConstant &&
        origin->count > 1 && (!f->g->stored_constants || !generic_reaches(f->g, origin->type)) &&
        (ir_op_of(f->m, ir_initializer(origin)) == SpvOpConstantNull || generic_reaches(f->g, origin->type)))
        return;
    uint32_t target = builder_node(f, ir_copy_target(copy)), source = builder_node(f, ir_copy_source(copy));
    bool may_hold = view_copied(f, copy, ir_copy_target(copy), target);
    if (view_copied(f, copy, ir_copy_source(copy), source) || may_hold)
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

void builder_composite(flow_builder *f, const ir_inst *inst)
{
    ir_id whole = inst->op == SpvOpCompositeExtract ? ir_composite(inst) : inst->id,
          type = ir_type_of(f->m, whole);
    uint32_t node = builder_node(f, whole);
    if (!node)
        return;
    if (inst->op == SpvOpCompositeExtract) {
        node = walk(f, inst, 1, node, &type);
        read_from(f, node, type, false);
    } else if (inst->op == SpvOpCompositeInsert) {
        builder_set_node(f, ir_insert_composite(inst), node);
        node = walk(f, inst, 2, node, &type);
        write_to(f, node, type, ir_insert_object(inst));
    } else {
        for (uint32_t i = 0; i < inst->count; i++)
            write_to(f, memory_member(&f->memory, node, type, i), ir_member_type(f->m, type, i),
                     inst->ops[i]);
    }
}

void builder_view_operands(flow_builder *f, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst)
        if (ir_is_pointer(f->m, ir_type_of(f->m, inst->ops[i])))
            memory_view(&f->memory, builder_node(f, inst->ops[i]), ir_pointee_of(f->m, inst->ops[i]));
}
