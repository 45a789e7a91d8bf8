#include "pointer/coerce.h"

#include "pointer/forms.h"
#include "transform/coerce_value.h"

static uint32_t largest_scalar(const ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    uint32_t bytes = ir_is_pointer(m, type) ? 8 : ir_width(m, type) / 8;
    uint32_t members = def->op == SpvOpTypeStruct ? def->count : !bytes && ir_member_type(m, type, 0);
    for (uint32_t i = 0; i < members; i++) {
        uint32_t own = largest_scalar(m, def->ops[i]);
        bytes = own > bytes ? own : bytes;
    }
    return bytes ? bytes : 1;
}

/* Under Vulkan's memory model a barrier orders only the accesses that ask for it, as front ends make every
 * access to Workgroup memory do. */
static void make_workgroup_coherent(ir_module *m, ir_access *access, bool is_store)
{
    if (ir_memory_model(m) != SpvMemoryModelVulkan || access->mask & SpvMemoryAccessNonPrivatePointerMask)
        return;
    access->mask |= SpvMemoryAccessNonPrivatePointerMask | (is_store ? SpvMemoryAccessMakePointerAvailableMask
                                                                     : SpvMemoryAccessMakePointerVisibleMask);
    *(is_store ? &access->available : &access->visible) = ir_const_u32(m, SpvScopeWorkgroup);
}

static void coerce_memory_operands(ir_module *m, ir_inst *inst, bool was_private)
{
    ir_access access = ir_access_of(inst);
    uint32_t old_mask = access.mask;
    SpvStorageClass storage = ir_storage_at(m, ir_pointer(inst));
    bool is_shared = storage == SpvStorageClassUniform || storage == SpvStorageClassWorkgroup ||
                     storage == SpvStorageClassImage || storage == SpvStorageClassStorageBuffer ||
                     storage == SpvStorageClassPhysicalStorageBuffer ||
                     storage == SpvStorageClassTaskPayloadWorkgroupEXT;
    if (!is_shared)
        access.mask &= ~IR_ACCESS_MEMORY_MODEL_MASK;
    if (storage == SpvStorageClassPhysicalStorageBuffer && !(access.mask & SpvMemoryAccessAlignedMask)) {
        access.mask |= SpvMemoryAccessAlignedMask;
        access.alignment = largest_scalar(m, ir_pointee_of(m, ir_pointer(inst)));
    }
    if (storage == SpvStorageClassWorkgroup && was_private)
        make_workgroup_coherent(m, &access, inst->op == SpvOpStore);
    if (access.mask != old_mask)
        ir_set_access(m, inst, &access);
}

static void coerce_operand(ir_module *m, ir_inst *inst, uint32_t i, ir_id type)
{
    ir_builder b = ir_before(m, inst);
    if (type)
        ir_set_operand(m, inst, i, coerce_value(&b, inst, inst->ops[i], type));
}

/* The instruction keeps its id and its users, as a copy of what a twin with the real type gives. */
static void coerce_result(ir_module *m, ir_inst *inst, ir_id real)
{
    if (!real || real == inst->type)
        return;
    ir_builder b = ir_before_like(m, inst, inst->id);
    ir_id twin = ir_emit(&b, (SpvOp)inst->op, real, inst->ops, inst->count);
    ir_copy_decorations(m, inst->id, twin);
    ir_id converted = coerce_value(&b, inst, twin, inst->type);
    ir_rewrite(m, inst, SpvOpCopyObject, inst->type, &converted, 1);
}

static void coerce_load_or_store(ir_module *m, ir_inst *inst, bool was_private)
{
    ir_id pointee = ir_pointee_of(m, ir_pointer(inst));
    coerce_memory_operands(m, inst, was_private);
    if (inst->op == SpvOpLoad)
        coerce_result(m, inst, pointee);
    else
        coerce_operand(m, inst, 1, pointee);
}

static void coerce_copy(ir_module *m, ir_inst *copy, bool was_private)
{
    bool has_address = ir_storage_at(m, ir_copy_target(copy)) == SpvStorageClassPhysicalStorageBuffer ||
                       ir_storage_at(m, ir_copy_source(copy)) == SpvStorageClassPhysicalStorageBuffer;
    if (!form_is_mistyped(m, copy) && copy->count == 2 && !has_address &&
        !(was_private && ir_memory_model(m) == SpvMemoryModelVulkan))
        return;
    const ir_inst *next = copy->next;
    ir_expand_access(m, copy);
    ir_inst *store = next->prev;
    coerce_load_or_store(m, ir_def(m, ir_stored_value(store)), was_private);
    coerce_load_or_store(m, store, was_private);
}

void coerce_access(ir_module *m, ir_inst *inst, bool was_private)
{
    if (inst->op == SpvOpLoad || inst->op == SpvOpStore)
        coerce_load_or_store(m, inst, was_private);
    else if (inst->op == SpvOpCopyMemory)
        coerce_copy(m, inst, was_private);
    else if (ir_class(inst) == GRAMMAR_CLASS_ATOMIC &&
             ir_is_private_class(ir_storage_at(m, ir_pointer(inst))))
        coerce_atomic(m, inst);
    else if (ir_is_lifetime_marker(inst) && ir_storage_at(m, ir_pointer(inst)) != SpvStorageClassFunction)
        ir_remove(m, inst);
}

void coerce_calls(ir_module *m, ir_function *function)
{
    ir_inst_vec mistyped = {0};
    IR_EACH_IN_FUNCTION(inst, function)
        if ((inst->op == SpvOpFunctionCall || inst->op == SpvOpReturnValue) && form_is_mistyped(m, inst))
            VEC_PUSH(&m->arena, &mistyped, inst);
    VEC_EACH(i, &mistyped) {
        ir_inst *inst = mistyped.items[i];
        if (inst->op == SpvOpReturnValue) {
            coerce_operand(m, inst, 0, function->def->type);
            continue;
        }
        for (uint32_t operand = 1; operand < inst->count; operand++)
            coerce_operand(m, inst, operand, callee_param_type(m, inst, operand - 1));
        coerce_result(m, inst, ir_type_of(m, ir_callee(inst)));
    }
}
