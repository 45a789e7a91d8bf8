#include "pointer/policy.h"

static bool follows_class(const policy *p, SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassPhysicalStorageBuffer:
        return false;
    case SpvStorageClassStorageBuffer:
        return !p->variable_buffers;
    case SpvStorageClassWorkgroup:
        return !p->variable_workgroup;
    default:
        return true;
    }
}

bool policy_is_leaf(const policy *p, ir_id type)
{
    const ir_inst *def = ir_def(p->m, type);
    if (def->op == SpvOpTypePointer)
        return follows_class(p, (SpvStorageClass)ir_storage_class(def));
    return !p->plain_handles && ir_is_handle(p->m, type);
}

bool policy_is_spread(const policy *p, ir_id array)
{
    uint64_t length = ir_member_count(p->m, array);
    return length && length * policy_leaves(p, ir_member_type(p->m, array, 0)) <= POLICY_MAX_SPREAD_LEAVES;
}

uint32_t policy_leaf_offset(const policy *p, ir_id type, uint32_t index)
{
    const ir_inst *def = ir_def(p->m, type);
    if (def->op != SpvOpTypeStruct)
        return policy_is_spread(p, type) ? index * policy_leaves(p, ir_element_type(def)) : 0;
    uint32_t offset = 0;
    for (uint32_t i = 0; i < index; i++)
        offset += policy_leaves(p, def->ops[i]);
    return offset;
}

static uint32_t count_leaves(const policy *p, const ir_inst *type)
{
    if (type->op == SpvOpTypeStruct) {
        uint32_t count = policy_leaf_offset(p, type->id, type->count);
        return count > POLICY_MAX_LEAVES ? POLICY_MAX_LEAVES + 1 : count;
    }
    if (!ir_is_array(p->m, type->id))
        return policy_is_leaf(p, type->id);
    uint32_t each = policy_leaves(p, ir_element_type(type));
    return policy_is_spread(p, type->id) ? each * ir_member_count(p->m, type->id) : each;
}

void policy_count_leaves(policy *p, arena *a)
{
    p->type_bound = 0;
    IR_EACH(inst, &p->m->sections[IR_GLOBALS])
        if (ir_is_type(inst) && inst->id >= p->type_bound)
            p->type_bound = inst->id + 1;
    p->leaves = ARENA_ARRAY(a, uint32_t, p->type_bound);
    IR_EACH(inst, &p->m->sections[IR_GLOBALS]) {
        if (inst->op == SpvOpTypeForwardPointer && ir_forward_pointer(inst) < p->type_bound)
            p->leaves[ir_forward_pointer(inst)] = policy_is_leaf(p, ir_forward_pointer(inst));
        else if (ir_is_type(inst))
            p->leaves[inst->id] = count_leaves(p, inst);
    }
}

bool policy_is_holder(const policy *p, SpvStorageClass storage, ir_id pointee)
{
    return ir_is_private_class(storage) && policy_leaves(p, pointee);
}

bool policy_may_pass(const policy *p, ir_id type)
{
    if (!policy_leaves(p, type))
        return true;
    if (ir_is_handle(p->m, type) || ir_storage_of(p->m, type) == SpvStorageClassUniformConstant)
        return p->passes_descriptors;
    switch (ir_storage_of(p->m, type)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        return !policy_leaves(p, ir_pointee(p->m, type));
    case SpvStorageClassWorkgroup:
        return p->passes_workgroup;

    case SpvStorageClassAtomicCounter:
    case SpvStorageClassShaderRecordBufferKHR:
    case SpvStorageClassTileImageEXT:
        return true;
    default:
        return false;
    }
}
