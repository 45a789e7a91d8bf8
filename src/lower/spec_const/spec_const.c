/* Freezes the specialization constants that --spec-const names, and folds what is then constant.
 *
 *   Before:  %n = OpSpecConstant %uint 1  (SpecId 3)         After 3=16:  %n = OpConstant %uint 16
 *            %twice = OpSpecConstantOp %uint IAdd %n %n                   %twice = OpConstant %uint 32
 *
 * Requires:   nothing.
 * Guarantees: no named SpecId remains. One that the module lacks is ignored, as a driver ignores it.
 * Leaves:     an operation whose result is undefined, or is a float that devices may round differently. */
#include "lower/spec_const/parse.h"
#include "transform/pass.h"
#include "transform/spec_values.h"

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
    spec_freeze(m, constant, bits);
}

static const char *check_setting(const char *value)
{
    uint32_t id;
    return parse_u32(value, '=', &id) && strchr(value, '=')[1] ? NULL : "a SpecId and a value, such as 3=64";
}

static const pass_option flag = {{"spec-const", "ID=VALUE", "freeze a specialization constant; repeatable"},
                                 check_setting,
                                 .role = OPTION_RUNS_IN_PLACE,
                                 .specializes = true};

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
            spec_freeze(m, inst, inst->op == SpvOpSpecConstant ? value->bits : value->bits != 0);
        else if (setting && !ir_failed(m))
            freeze_to_text(m, inst, setting);
    }
    if (m->edits != edits)
        spec_fold_all(m);
}

const pass pass_spec_const = {
    {"spec-const", NULL, "freezes the specialization constants that --spec-const names"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = freeze_constants,
};
