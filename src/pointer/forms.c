#include "pointer/forms.h"

static bool chain_is_mistyped(const ir_module *m, const ir_inst *chain)
{
    ir_id type = ir_pointee_of(m, ir_base(chain));
    for (uint32_t i = ir_first_index(chain); i < chain->count; i++)
        type = ir_indexed_type(m, type, chain->ops[i]);
    return type != ir_pointee(m, chain->type) ||
           ir_storage_of(m, chain->type) != ir_storage_at(m, ir_base(chain));
}

static bool differ(ir_id pointee, ir_id other)
{
    return pointee && other && pointee != other; /* An untyped pointer fits anything. */
}

bool form_is_mistyped(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return chain_is_mistyped(m, inst);
    case SpvOpImageTexelPointer:
        return ir_storage_of(m, inst->type) != SpvStorageClassImage;
    case SpvOpCopyObject:
        return ir_type_of(m, ir_source(inst)) != inst->type;
    case SpvOpSelect:
        return ir_type_of(m, ir_if_true(inst)) != inst->type ||
               ir_type_of(m, ir_if_false(inst)) != inst->type;
    case SpvOpPhi:
        for (uint32_t i = 0; i < inst->count; i += 2)
            if (ir_type_of(m, inst->ops[i]) != inst->type)
                return true;
        return false;
    case SpvOpLoad:
        return differ(ir_pointee_of(m, ir_pointer(inst)), inst->type);
    case SpvOpStore:
        return differ(ir_pointee_of(m, ir_pointer(inst)), ir_type_of(m, ir_stored_value(inst)));
    case SpvOpCopyMemory:
        return differ(ir_pointee_of(m, ir_copy_target(inst)), ir_pointee_of(m, ir_copy_source(inst)));
    case SpvOpReturnValue:
        return ir_type_of(m, ir_returned_value(inst)) != ir_function_of(inst)->def->type;
    case SpvOpFunctionCall:
        for (uint32_t i = 1; i < inst->count; i++)
            if (ir_type_of(m, inst->ops[i]) != callee_param_type(m, inst, i - 1))
                return true;
        return ir_def(m, ir_callee(inst))->type != inst->type;
    default:
        return false;
    }
}

bool form_derives(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return ir_is_handle(m, inst->type);
    return ir_is_access_chain(inst) || ir_is_ptr_access_chain(inst) || inst->op == SpvOpCopyObject ||
           inst->op == SpvOpImageTexelPointer || inst->op == SpvOpSampledImage || inst->op == SpvOpImage;
}

bool form_is_legal_argument(const policy *p, ir_id argument, ir_id param_type)
{
    const ir_inst *def = ir_def(p->m, argument);
    if (def->type != param_type || !policy_may_pass(p, param_type))
        return false;
    if (ir_is_handle(p->m, param_type))
        return def->op != SpvOpSampledImage;
    return def->op == SpvOpVariable || def->op == SpvOpFunctionParameter ||
           ir_storage_of(p->m, param_type) == SpvStorageClassUniformConstant;
}

static bool has_illegal_argument(const policy *p, const ir_inst *call)
{
    for (uint32_t i = 1; i < call->count; i++) {
        ir_id type = callee_param_type(p->m, call, i - 1);
        if (policy_leaves(p, type) && !form_is_legal_argument(p, call->ops[i], type))
            return true;
    }
    return false;
}

static bool is_used_in_another_block(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_USE(use, m, inst->id)
        if (use->user->list != inst->list)
            return true;
    return false;
}

/* For an instruction whose result is a carrier. */
static bool is_illegal_source(const policy *p, const ir_inst *inst)
{
    const ir_module *m = p->m;
    switch (inst->op) {
    case SpvOpVariable:
        return policy_is_holder(p, (SpvStorageClass)ir_storage_class(inst), ir_pointee(m, inst->type));
    case SpvOpFunctionParameter:
        return !policy_may_pass(p, inst->type);
    case SpvOpLoad:
        return !ir_is_handle(m, inst->type) || ir_points_to_private(m, ir_pointer(inst));
    case SpvOpSampledImage:
        return is_used_in_another_block(m, inst);
    case SpvOpUndef:
        return false;
    case SpvOpFunction:
    case SpvOpFunctionCall:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCompositeExtract:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return true;
    default:
        return !policy_is_leaf(p, inst->type);
    }
}

static bool is_illegal_atomic(const policy *p, const ir_inst *inst)
{
    if (ir_class(inst) != GRAMMAR_CLASS_ATOMIC)
        return false;
    SpvStorageClass storage = ir_storage_at(p->m, ir_pointer(inst));
    return storage == SpvStorageClassFunction ||
           (storage == SpvStorageClassPrivate && p->forbids_private_atomics);
}

bool form_is_illegal(const policy *p, const ir_inst *inst)
{
    const ir_module *m = p->m;
    if (policy_leaves(p, inst->type) && is_illegal_source(p, inst))
        return true;
    switch (inst->op) {
    case SpvOpStore:
        return policy_leaves(p, ir_type_of(m, ir_stored_value(inst))) || form_is_mistyped(m, inst);
    case SpvOpCopyMemory:
        return policy_leaves(p, ir_pointee_of(m, ir_copy_target(inst))) || form_is_mistyped(m, inst);
    case SpvOpFunctionCall:
        return has_illegal_argument(p, inst) || form_is_mistyped(m, inst);
    case SpvOpReturnValue:
        return policy_leaves(p, ir_type_of(m, ir_returned_value(inst))) || form_is_mistyped(m, inst);
    case SpvOpLoad:
        return form_is_mistyped(m, inst);
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        return policy_leaves(p, ir_type_of(m, ir_left(inst))) ||
               policy_leaves(p, ir_type_of(m, ir_right(inst)));
    default:
        return ir_is_pointer(m, inst->type) || policy_leaves(p, inst->type) ? form_is_mistyped(m, inst)
                                                                            : is_illegal_atomic(p, inst);
    }
}
