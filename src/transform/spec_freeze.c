#include "transform/spec_values.h"

/* It keeps its id, and so its name and a BuiltIn decoration. */
static void become(ir_module *m, ir_inst *inst, ir_id constant)
{
    const ir_inst *def = ir_def(m, constant);
    ir_rewrite(m, inst, (SpvOp)def->op, inst->type, def->ops, def->count);
    m->rewrites++;
}

static bool is_length(const ir_module *m, ir_id id)
{
    IR_EACH_USE(use, m, id)
        if (use->user->op == SpvOpTypeArray || use->user->op == SpvOpTypeCooperativeVectorNV)
            return true;
    return false;
}

static void check_length(ir_module *m, const ir_inst *inst)
{
    uint64_t bits = 0;
    if (ir_op_of(m, inst->type) != SpvOpTypeInt || !ir_const_value(m, inst->id, &bits))
        return;
    bool is_negative = ir_signedness(ir_def(m, inst->type)) && bits >> (ir_width(m, inst->type) - 1);
    if ((!bits || is_negative) && is_length(m, inst->id)) {
        ir_error(m, DIAG_ILLEGAL, inst, "specialization makes the length of an array or vector less than 1");
        diag_hint(m->diag, "choose values for --spec-const, or defaults, that make this constant at least 1");
    }
}

void spec_freeze(ir_module *m, ir_inst *constant, uint64_t bits)
{
    ir_undecorate(m, constant->id, SpvDecorationSpecId);
    become(m, constant, spec_make_scalar(m, constant->type, bits));
    check_length(m, constant);
}

static void fold(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpSpecConstantOp) {
        ir_id value = spec_fold_operation(m, inst);
        if (ir_type_of(m, value) == inst->type && spec_is_plain(m, value) && ir_op_of(m, value) != SpvOpUndef)
            become(m, inst, value);
        return;
    }
    if (inst->op != SpvOpSpecConstantComposite && inst->op != SpvOpSpecConstantCompositeReplicateEXT)
        return;
    for (uint32_t i = 0; i < inst->count; i++)
        if (!spec_is_plain(m, inst->ops[i]))
            return;
    SpvOp op =
        inst->op == SpvOpSpecConstantComposite ? SpvOpConstantComposite : SpvOpConstantCompositeReplicateEXT;
    ir_rewrite(m, inst, op, inst->type, inst->ops, inst->count);
    m->rewrites++;
}

void spec_fold_all(ir_module *m)
{
    for (ir_inst *inst = m->sections[IR_GLOBALS].first; inst && !ir_failed(m); inst = inst->next) {
        uint64_t before = m->edits;
        fold(m, inst);
        if (m->edits != before)
            check_length(m, inst);
    }
}

void spec_freeze_default(ir_module *m, ir_inst *constant)
{
    ir_undecorate(m, constant->id, SpvDecorationSpecId);
    SpvOp op = constant->op == SpvOpSpecConstant       ? SpvOpConstant
               : constant->op == SpvOpSpecConstantTrue ? SpvOpConstantTrue
                                                       : SpvOpConstantFalse;
    ir_rewrite(m, constant, op, constant->type, constant->ops, constant->count);
    m->rewrites++;
    check_length(m, constant);
}

bool spec_repair_composite(ir_module *m, ir_inst *inst)
{
    if (inst->op != SpvOpConstantComposite && inst->op != SpvOpConstantCompositeReplicateEXT)
        return false;
    SpvOp op = inst->op == SpvOpConstantComposite ? SpvOpSpecConstantComposite
                                                  : SpvOpSpecConstantCompositeReplicateEXT;
    for (uint32_t i = 0; i < inst->count; i++)
        if (ir_op_has(ir_op_of(m, inst->ops[i]), IR_OP_SPEC_CONSTANT)) {
            ir_rewrite(m, inst, op, inst->type, inst->ops, inst->count);
            return true;
        }
    return false;
}
