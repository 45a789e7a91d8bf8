/* Questions about types and instructions that all parts of the inference ask. */
#include "lower/generic/analysis.h"

static const SpvStorageClass storages[] = {SpvStorageClassFunction, SpvStorageClassWorkgroup,
                                           SpvStorageClassCrossWorkgroup, SpvStorageClassUniformConstant,
                                           SpvStorageClassInput};

class_set class_set_of(SpvStorageClass storage)
{
    for (uint32_t i = 0; i < COUNT_OF(storages); i++)
        if (storages[i] == storage)
            return (class_set)(1 << i);
    return IN_UNKNOWN;
}

SpvStorageClass storage_of_class(class_set single)
{
    for (uint32_t i = 0; i < COUNT_OF(storages); i++)
        if (single == 1 << i)
            return storages[i];
    return SpvStorageClassGeneric;
}

bool generic_is_pointer(const ir_module *m, ir_id type)
{
    return ir_storage_of(m, type) == SpvStorageClassGeneric;
}

ir_id generic_in_class(ir_module *m, ir_id type, SpvStorageClass storage)
{
    return ir_storage_of(m, type) == storage ? type : ir_type_pointer(m, storage, ir_pointee(m, type));
}

bool generic_is_debug_pointer(const ir_module *m, const ir_inst *inst)
{
    return ir_is_debug_op(m, inst, DEBUG_OP(TypePointer)) && !ir_is_id(inst, 3) &&
           ir_word(inst, IR_DEBUG_CLASS) == SpvStorageClassGeneric;
}

bool generic_is_byte(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeVoid ||
           (ir_op_of(m, type) == SpvOpTypeInt && ir_width(m, type) == 8);
}

bool generic_holds_pointer(generic_state *g, ir_id id)
{
    const ir_inst *type = ir_def(g->m, id);
    if (type->op != SpvOpTypeStruct && type->op != SpvOpTypeArray && type->op != SpvOpTypeVector)
        return ir_is_pointer(g->m, id);
    if (!map_get(&g->holding, id)) {
        bool holds = false;
        IR_EACH_ID_OPERAND(i, type)
            holds |= generic_holds_pointer(g, type->ops[i]);
        map_put(&g->arena, &g->holding, id, holds + 1);
    }
    return map_get(&g->holding, id) - 1;
}

void generic_find_reaching_types(generic_state *g)
{
    u32_vec found = {0};
    IR_EACH(inst, &g->m->sections[IR_GLOBALS])
        if (generic_is_pointer(g->m, inst->id)) {
            VEC_PUSH(&g->arena, &found, inst->id);
            map_put(&g->arena, &g->reaching, inst->id, 1);
        }
    VEC_EACH(i, &found)
        IR_EACH_USE(use, g->m, found.items[i]) {
            ir_id user = use->user->id;
            if (!user || !ir_is_type(use->user) || generic_reaches(g, user))
                continue;
            VEC_PUSH(&g->arena, &found, user);
            map_put(&g->arena, &g->reaching, user, 1);
        }
}

bool generic_reaches(const generic_state *g, ir_id type)
{
    return map_get(&g->reaching, type);
}

bool generic_takes_any_class(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
    case SpvOpGroupWaitEvents:
    case SpvOpGroupAsyncCopy:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
    case SpvOpSizeOf:
        return true;
    default:
        return ir_class(inst) == GRAMMAR_CLASS_ATOMIC || ir_ext_set_of(m, inst) == IR_SET_OPENCL ||
               ir_ext_set_of(m, inst) == IR_SET_NON_SEMANTIC || ir_is_debug_info(m, inst);
    }
}

bool generic_is_derivation(const ir_module *m, uint32_t op, ir_id first_operand)
{
    switch (op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpCopyObject:
    case SpvOpBitcast:
    case SpvOpPtrCastToGeneric:
        return ir_is_pointer(m, ir_type_of(m, first_operand));
    default:
        return false;
    }
}

bool generic_is_opaque(const call_node *node)
{
    return !node->function->first || node->is_recursive;
}
