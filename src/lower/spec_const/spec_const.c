/* Freezes the specialization constants that --spec-const names, and folds what is then constant.
 *
 *   Before:  %n = OpSpecConstant %uint 1  (SpecId 3)         After 3=16:  %n = OpConstant %uint 16
 *            %twice = OpSpecConstantOp %uint IAdd %n %n                   %twice = OpConstant %uint 32
 *
 * Requires:   nothing.
 * Guarantees: no named SpecId remains. One that the module lacks is ignored, as a driver ignores it.
 * Leaves:     an operation whose result is undefined, or is a float that devices may round differently. */
#include "lower/spec_const/values.h"
#include "transform/pass.h"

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
        ir_error(m, DIAG_ILLEGAL, inst, "--spec-const makes the length of an array or vector less than 1");
        diag_hint(m->diag, "choose values that make this constant at least 1");
    }
}

static void freeze(ir_module *m, ir_inst *constant, uint64_t bits)
{
    ir_undecorate(m, constant->id, SpvDecorationSpecId);
    become(m, constant, spec_make_scalar(m, constant->type, bits));
    check_length(m, constant);
}

static void freeze_to_text(ir_module *m, ir_inst *constant, const char *setting)
{
    const ir_inst *type = ir_def(m, constant->type);
    uint64_t bits = 0;
    const char *expected = spec_parse(m, type, strchr(setting, '=') + 1, &bits);
    if (expected) {
        ir_error(m, DIAG_ILLEGAL, constant, "--spec-const %s does not suit this constant", setting);
        diag_hint(m->diag, "it takes %s", expected);
        return;
    }
    freeze(m, constant, bits);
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

static const char *check_setting(const char *value)
{
    uint32_t id;
    return parse_u32(value, '=', &id) && strchr(value, '=')[1] ? NULL : "a SpecId and a value, such as 3=64";
}

static const pass_option flag = {{"spec-const", "ID=VALUE", "freeze a specialization constant; repeatable"},
                                 check_setting,
                                 OPTION_RUNS_IN_PLACE};

/* The last ID=VALUE that is for the constant, or NULL. */
static const char *setting_for(const pass_context *c, const ir_inst *inst)
{
    const ir_inst *spec_id = spec_id_of(c->m, inst);
    for (uint32_t i = c->settings->given.count, id; spec_id && i--;) {
        const given_option *given = &c->settings->given.items[i];
        if (given->option == &flag && parse_u32(given->value, '=', &id) && id == ir_decoration_value(spec_id))
            return given->value;
    }
    return NULL;
}

static void freeze_constants(pass_context *c)
{
    ir_module *m = c->m;
    uint64_t edits = m->edits;
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        const char *setting = setting_for(c, inst);
        const spec_value *value = spec_value_for(m, &c->settings->spec_values, inst);
        if (value && !ir_failed(m))
            freeze(m, inst, inst->op == SpvOpSpecConstant ? value->bits : value->bits != 0);
        else if (setting && !ir_failed(m))
            freeze_to_text(m, inst, setting);
    }
    if (m->edits == edits || ir_failed(m))
        return;
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        uint64_t before = m->edits;
        fold(m, inst);
        if (m->edits != before && !ir_failed(m))
            check_length(m, inst);
    }
}

const pass pass_spec_const = {
    {"spec-const", NULL, "freezes the specialization constants that --spec-const names"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = freeze_constants,
};
