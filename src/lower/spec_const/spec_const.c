#include "lower/spec_const/spec_const.h"

#include "lower/spec_const/values.h"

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
    bool is_negative = ir_def(m, inst->type)->ops[1] && bits >> (ir_width(m, inst->type) - 1);
    if ((!bits || is_negative) && is_length(m, inst->id)) {
        ir_error(m, DIAG_ILLEGAL, inst, "--spec-const makes the length of an array or vector less than 1");
        diag_hint(m->diag, "choose values that make this constant at least 1");
    }
}

static void freeze(ir_module *m, ir_inst *constant, const spec_const_setting *setting)
{
    const ir_inst *type = ir_def(m, constant->type);
    uint64_t bits = 0;
    const char *expected = spec_parse(m, type, setting->value, &bits);
    if (expected) {
        ir_error(m, DIAG_ILLEGAL, constant, "--spec-const %u=%s does not suit this constant",
                 setting->spec_id, setting->value);
        diag_hint(m->diag, "it takes %s", expected);
        return;
    }
    ir_undecorate(m, constant->id, SpvDecorationSpecId);
    become(m, constant, spec_make_scalar(m, type->id, bits));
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

static const spec_const_setting *setting_for(const ir_module *m, const pass_settings *settings,
                                             const ir_inst *inst)
{
    bool is_scalar = inst->op == SpvOpSpecConstant || inst->op == SpvOpSpecConstantTrue ||
                     inst->op == SpvOpSpecConstantFalse;
    const ir_inst *spec_id = is_scalar ? ir_find_decoration(m, inst->id, SpvDecorationSpecId) : NULL;
    for (uint32_t i = 0; spec_id && i < settings->spec_const_count; i++)
        if (settings->spec_consts[i].spec_id == spec_id->ops[2])
            return &settings->spec_consts[i];
    return NULL;
}

ir_outcome lower_spec_const(ir_module *m, const pass_settings *settings)
{
    uint64_t edits = m->edits;
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        const spec_const_setting *setting = setting_for(m, settings, inst);
        if (setting && !ir_failed(m)) {
            freeze(m, inst, setting);
            check_length(m, inst);
        }
    }
    if (m->edits == edits || ir_failed(m))
        return ir_outcome_since(m, edits);
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        uint64_t before = m->edits;
        fold(m, inst);
        if (m->edits != before && !ir_failed(m))
            check_length(m, inst);
    }
    return ir_outcome_since(m, edits);
}
