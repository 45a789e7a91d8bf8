/* Removes conversions that convert nothing, as a generic cast does when its two types agree. */
#include "transform/edits.h"
#include "transform/pass.h"

static bool converts_nothing(const ir_module *m, uint32_t op, ir_id type, ir_id value)
{
    ir_id from = ir_type_of(m, value);
    if (op == SpvOpUConvert || op == SpvOpSConvert)
        return ir_width(m, type) && ir_width(m, from) == ir_width(m, type);
    return (op == SpvOpFConvert || op == SpvOpCopyLogical) && from == type;
}

static bool remove_conversion(ir_module *m, ir_inst *inst)
{
    if (!converts_nothing(m, inst->op, inst->type, ir_word(inst, IR_SOURCE)))
        return false;
    ir_undecorate(m, inst->id, SpvDecorationSaturatedConversion);
    if (ir_type_of(m, ir_source(inst)) == inst->type)
        replace_value(m, inst, ir_source(inst));
    else
        ir_rewrite(m, inst, SpvOpBitcast, inst->type, inst->ops, 1);
    return true;
}

static void remove_conversions(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_SAFE(constant, &m->sections[IR_GLOBALS]) {
        ir_id value = ir_word(constant, IR_SPEC_OPERAND);
        if (constant->op != SpvOpSpecConstantOp ||
            !converts_nothing(m, ir_spec_opcode(constant), constant->type, value))
            continue;
        if (ir_type_of(m, value) == constant->type)
            ir_replace(m, constant, value);
        else
            ir_rewrite(m, constant, SpvOpSpecConstantOp, constant->type,
                       WORDS(SpvOpIAdd, value, ir_const_bits(m, constant->type, 0)));
        m->rewrites++;
    }
    if (ir_may_hold(m, SpvOpUConvert) || ir_may_hold(m, SpvOpSConvert) || ir_may_hold(m, SpvOpFConvert) ||
        ir_may_hold(m, SpvOpCopyLogical))
        ir_rewrite_insts(m, remove_conversion);
}

const pass pass_same_type_conversions = {
    {"same-type-conversions", NULL, "removes conversions and logical copies to a value's own type"},
    .run = remove_conversions,
};
