#include "pointer/choose_policy.h"

#include "analysis/origin.h"
#include "analysis/pointer_uses.h"
#include "pointer/forms.h"

typedef struct {
    policy policy;
    arena *arena;
    pointer_predicate *predicate;
    bool is_unmet;
    bool across_buffers;
    map in_matrix; /* Pointers into a matrix. */
} chooser;

static void lower_class_of(chooser *c, ir_id type)
{
    SpvStorageClass storage = ir_storage_of(c->policy.m, type);
    c->policy.variable_buffers &= storage != SpvStorageClassStorageBuffer;
    c->policy.variable_workgroup &= storage != SpvStorageClassWorkgroup;
}

static void lower_classes_in(chooser *c, const ir_inst *inst)
{
    const ir_module *m = c->policy.m;
    lower_class_of(c, inst->type);
    IR_EACH_ID_OPERAND(i, inst)
        lower_class_of(c, ir_type_of(m, inst->ops[i]));
    if (inst->op == SpvOpReturnValue)
        lower_class_of(c, ir_function_of(inst)->def->type);
    if (inst->op == SpvOpLoad || inst->op == SpvOpStore)
        lower_class_of(c, ir_pointee_of(m, ir_pointer(inst)));
    for (uint32_t i = 1; inst->op == SpvOpFunctionCall && i < inst->count; i++)
        lower_class_of(c, callee_param_type(m, inst, i - 1));
}

/* Whether operand `i` is a pointer that the instruction turns into a variable pointer, or passes on. */
static bool hands_on(const ir_inst *inst, uint32_t i)
{
    return ir_op_has(inst->op, IR_OP_FORWARDS) || (inst->op == SpvOpStore && i == IR_STORED_VALUE) ||
           inst->op == SpvOpCompositeConstruct || inst->op == SpvOpCompositeInsert ||
           ir_is_ptr_access_chain(inst) || form_compares_pointers(inst);
}

/* Whether the type is such a one, or a struct or array with one in it. */
static bool contains(const ir_module *m, ir_id type, bool (*is_such)(const ir_module *m, ir_id type))
{
    const ir_inst *def = ir_def(m, ir_without_arrays(m, type));
    for (uint32_t i = 0; def->op == SpvOpTypeStruct && i < def->count; i++)
        if (contains(m, def->ops[i], is_such))
            return true;
    return is_such(m, def->id);
}

static bool is_matrix(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeMatrix;
}

static bool is_block_array(const ir_module *m, ir_id type)
{
    return ir_is_array(m, type) && ir_find_decoration(m, ir_member_type(m, type, 0), SpvDecorationBlock);
}

static void note_matrix_steps(chooser *c, const ir_inst *inst)
{
    const ir_module *m = c->policy.m;
    bool is_inside = map_get(&c->in_matrix, ir_source(inst));
    ir_id type = ir_pointee_of(m, ir_source(inst));
    for (uint32_t i = 1; i < inst->count; i++) {
        is_inside |= ir_op_of(m, type) == SpvOpTypeMatrix;
        type = ir_indexed_type(m, type, inst->ops[i]);
    }
    if (is_inside)
        map_put(c->arena, &c->in_matrix, inst->id, 1);
}

static bool merges_two_variables(const ir_module *m, const ir_inst *inst)
{
    const ir_inst *seen = NULL;
    IR_EACH_ID_OPERAND(i, inst) {
        const ir_inst *root = origin_root(m, inst->ops[i]);
        if (root->op == SpvOpVariable && seen && seen != root)
            return true;
        seen = root->op == SpvOpVariable ? root : seen;
    }
    return false;
}

static bool cannot_vary(const chooser *c, ir_id pointer)
{
    const ir_module *m = c->policy.m;
    ir_id type = ir_type_of(m, pointer), pointee = ir_pointee(m, type);
    SpvStorageClass storage = ir_storage_of(m, type);
    return (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassWorkgroup) &&
           (map_get(&c->in_matrix, pointer) || is_block_array(m, pointee) || contains(m, pointee, is_matrix));
}

static bool is_mistyped_pointer(const ir_module *m, const ir_inst *inst)
{
    if (!form_is_mistyped(m, inst))
        return false;
    return inst->op != SpvOpStore || ir_is_pointer(m, ir_type_of(m, ir_stored_value(inst)));
}

static bool breaks_variable_pointer_rule(chooser *c, const ir_inst *inst)
{
    const ir_module *m = c->policy.m;
    if (is_mistyped_pointer(m, inst))
        return true;
    switch (inst->op) {
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpCompositeExtract:
    case SpvOpInBoundsPtrAccessChain:
        return true;
    case SpvOpArrayLength: {
        const ir_inst *root = origin_root(m, ir_pointer(inst));
        return root->op != SpvOpVariable && root->op != SpvOpFunctionParameter;
    }
    case SpvOpFunctionCall:
        return false;
    case SpvOpPhi:
    case SpvOpSelect:
        if (!c->across_buffers && ir_is_pointer(m, inst->type) && merges_two_variables(m, inst))
            return true;
        break;
    default:
        break;
    }
    IR_EACH_ID_OPERAND(i, inst)
        if (hands_on(inst, i) && !form_compares_pointers(inst) && cannot_vary(c, inst->ops[i]))
            return true;
    return false;
}

static void check_result(chooser *c, ir_inst *source)
{
    const ir_module *m = c->policy.m;
    pointer_uses derived = pointer_uses_of(m, c->arena, source, false);
    bool is_local = true;
    VEC_EACH(i, &derived.pointers)
        is_local &= !form_is_mistyped(m, derived.pointers.items[i]);
    VEC_EACH(i, &derived.uses)
        is_local &= !hands_on(derived.uses.items[i].user, derived.uses.items[i].operand);
    if (!is_local) {
        c->is_unmet = true;
        lower_class_of(c, source->type);
    }
}

static void check_operands(chooser *c, const ir_inst *inst)
{
    const ir_module *m = c->policy.m;

    IR_EACH_ID_OPERAND(i, inst) {
        ir_id type = ir_type_of(m, inst->ops[i]);
        SpvStorageClass storage = ir_storage_of(m, type);
        if (!ir_pointee(m, type) || storage == SpvStorageClassPhysicalStorageBuffer ||
            origin_root(m, inst->ops[i])->list == &m->sections[IR_GLOBALS])
            continue;
        c->is_unmet = true;
        c->policy.passes_workgroup &= storage != SpvStorageClassWorkgroup;
        lower_class_of(c, type);
    }
}

static void inspect(chooser *c, ir_inst *inst)
{
    pointer_need need = c->predicate ? c->predicate(c->policy.m, inst) : NEEDS_NOTHING;
    if (need == NEEDS_NAMED_DESCRIPTORS) {
        c->is_unmet = true;
        c->policy.passes_descriptors = c->policy.variable_buffers = false;
    } else if (need == NEEDS_GLOBAL_OPERANDS)
        check_operands(c, inst);
    else if (need == NEEDS_LOCAL_RESULT)
        check_result(c, inst);
    if (!c->policy.variable_buffers && !c->policy.variable_workgroup)
        return;
    if (ir_is_access_chain(inst) || inst->op == SpvOpCopyObject)
        note_matrix_steps(c, inst);
    if (breaks_variable_pointer_rule(c, inst))
        lower_classes_in(c, inst);
}

/* A library that trades handles with other modules in variables or results must keep them so until it is
 * linked. */
static bool links_handles(const ir_module *m)
{
    IR_EACH_FUNCTION(function, m) {
        if (!ir_is_linked(m, function->def->id))
            continue;
        if (contains(m, function->def->type, ir_is_handle))
            return true;
        IR_EACH_PARAM(param, function) {
            bool is_in_variable = ir_is_private_class(ir_storage_of(m, param->type));
            if (!ir_is_handle(m, param->type) &&
                contains(m, is_in_variable ? ir_pointee(m, param->type) : param->type, ir_is_handle))
                return true;
        }
    }
    return false;
}

policy choose_policy(ir_module *m, arena *a, const pass_settings *settings, pointer_predicate *predicate,
                     bool *is_unmet)
{
    chooser c = {.policy = {.m = m, .passes_workgroup = true, .passes_descriptors = true},
                 .arena = a,
                 .predicate = predicate};
    c.policy.variable_buffers = ir_has_capability(m, SpvCapabilityVariablePointersStorageBuffer) &&
                                !target_avoids(settings, SpvCapabilityVariablePointersStorageBuffer);
    /* Where VariablePointers goes, what it implied goes with it. */
    bool has_both = ir_has_capability(m, SpvCapabilityVariablePointers);
    c.policy.variable_buffers &= !(has_both && target_avoids(settings, SpvCapabilityVariablePointers));
    c.across_buffers = c.policy.variable_workgroup = has_both && c.policy.variable_buffers;
    c.policy.plain_handles = target_has_bindless_handles(m, settings) || links_handles(m);
    c.policy.forbids_private_atomics = settings->vulkan;
    if (predicate || c.policy.variable_buffers)
        IR_EACH_IN_CODE(inst, m)
            inspect(&c, inst);
    policy_count_leaves(&c.policy, a);
    *is_unmet = c.is_unmet;
    return c.policy;
}
