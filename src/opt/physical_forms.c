#include "opt/physical_forms.h"

#include "transform/edits.h"

/* A longer expression is taken to have a subscript. */
enum { MOST_STEPS_FOLLOWED = 16 };

void load_undefined_pointers(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpPhi || inst->op == SpvOpSelect || ir_is_debug(m, inst))
        return;
    IR_EACH_ID_OPERAND(i, inst) {
        const ir_inst *value = ir_def(m, inst->ops[i]);
        if (value->op != SpvOpUndef || ir_storage_of(m, value->type) != SpvStorageClassPhysicalStorageBuffer)
            continue;
        ir_id local = add_local(m, ir_function_of(inst), value->type);
        ir_builder b = ir_before(m, inst);
        ir_set_operand(m, inst, i, ir_load(&b, local));
    }
}

/* Of an OpAccessChain or an OpCompositeExtract. */
static bool selects_an_element(const ir_module *m, const ir_inst *inst)
{
    bool is_chain = ir_is_access_chain(inst);
    ir_id type = is_chain ? ir_pointee_of(m, ir_base(inst)) : ir_type_of(m, ir_composite(inst));
    for (uint32_t i = 1; i < inst->count; i++) {
        if (ir_op_of(m, type) != SpvOpTypeStruct)
            return true;
        type = is_chain ? ir_indexed_type(m, type, inst->ops[i]) : ir_member_type(m, type, inst->ops[i]);
    }
    return false;
}

/* Follows the instructions that SPIRV-Cross writes as a continuation of their first operand. */
static bool has_subscript(const ir_module *m, const ir_inst *inst)
{
    for (uint32_t i = 0; i < MOST_STEPS_FOLLOWED; i++, inst = ir_def(m, inst->ops[0])) {
        bool selects = ir_is_access_chain(inst) || inst->op == SpvOpCompositeExtract;
        if (ir_is_ptr_access_chain(inst) || (selects && selects_an_element(m, inst)))
            return true;
        if (!selects && inst->op != SpvOpLoad && inst->op != SpvOpCopyObject)
            return false;
    }
    return true;
}

void name_subscripted_base(ir_module *m, ir_inst *chain)
{
    ir_inst *base = ir_def(m, ir_base(chain));
    if (ir_storage_of(m, base->type) == SpvStorageClassPhysicalStorageBuffer && has_subscript(m, base))
        copy_for_users(m, base);
}
