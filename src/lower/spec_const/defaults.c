/* spirv-opt's way to specialize, in three flags: set the defaults, freeze them, and fold what follows. */
#include "lower/spec_const/parse.h"
#include "transform/pass.h"
#include "transform/spec_values.h"

#include <string.h>

#define BLANKS " \t\r\n"

static const char *check_defaults(const char *value)
{
    const char *expected = "SpecIds and values, such as '1:100 2:0.5'", *at = value + strspn(value, BLANKS);
    for (uint32_t id; *at; at += strspn(at, BLANKS)) {
        size_t length = strcspn(at, BLANKS);
        if (!parse_u32(at, ':', &id) || strchr(at, ':') + 1 >= at + length)
            return expected;
        at += length;
    }
    return *value ? NULL : expected;
}

static void set_default(ir_module *m, ir_inst *constant, const char *text)
{
    uint64_t bits = 0;
    const char *expected = spec_parse(m, ir_def(m, constant->type), text, &bits);
    if (expected) {
        ir_error(m, DIAG_ILLEGAL, constant, "the default value %s does not suit this constant", text);
        diag_hint(m->diag, "it takes %s", expected);
        return;
    }
    const ir_inst *value = ir_def(m, spec_make_scalar(m, constant->type, bits));
    SpvOp op = constant->op == SpvOpSpecConstant ? SpvOpSpecConstant
               : bits                            ? SpvOpSpecConstantTrue
                                                 : SpvOpSpecConstantFalse;
    ir_rewrite(m, constant, op, constant->type, value->ops, value->count);
    m->rewrites++;
}

static void set_defaults(pass_context *c)
{
    ir_module *m = c->m;
    uint32_t id;
    for (const char *at = c->run->value; at && *(at += strspn(at, BLANKS)) && parse_u32(at, ':', &id);
         at += strcspn(at, BLANKS)) {
        const char *value = strchr(at, ':') + 1;
        IR_EACH(inst, &m->sections[IR_GLOBALS])
            if (spec_id_of(m, inst) && ir_decoration_value(spec_id_of(m, inst)) == id)
                set_default(m, inst, arena_printf(&c->scratch, "%.*s", (int)strcspn(value, BLANKS), value));
    }
}

static void fold_constants(pass_context *c)
{
    spec_fold_all(c->m);
}

static void freeze_defaults(pass_context *c)
{
    IR_EACH(inst, &c->m->sections[IR_GLOBALS])
        if (ir_is_spec_scalar(inst))
            spec_freeze_default(c->m, inst);
    spec_fold_all(c->m);
}

static const pass_option default_flag = {
    {"set-spec-const-default-value", "'ID:VALUE ...'", "change the defaults of specialization constants"},
    check_defaults,
    .role = OPTION_RUNS_IN_ORDER,
    .specializes = true};
static const pass_option freeze_flag = {
    {"freeze-spec-const", NULL, "freeze every specialization constant at its default"},
    .role = OPTION_RUNS_IN_ORDER,
    .specializes = true};
static const pass_option fold_flag = {
    {"fold-spec-const-op-composite", NULL, "fold the specialization constants that plain ones decide"},
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_set_spec_const_default_value = {
    {"set-spec-const-default-value", NULL, "changes the defaults of specialization constants"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&default_flag),
    .run = set_defaults,
};

const pass pass_freeze_spec_const = {
    {"freeze-spec-const", NULL, "freezes every specialization constant at its default"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&freeze_flag),
    .run = freeze_defaults,
};

const pass pass_fold_spec_const_op_composite = {
    {"fold-spec-const-op-composite", NULL, "folds the specialization constants that plain ones decide"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&fold_flag),
    .run = fold_constants,
};
