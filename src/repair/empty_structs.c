/* Makes each value of a struct without members a constant. Constructing one is valid, but Mesa's drivers
 * fail or crash on it. DXC does that wherever it converts a layout, and so do the passes before this one.
 *
 *   Before:  %e = OpCompositeConstruct %Empty          After:  %e = OpConstantNull %Empty */
#include "transform/pass.h"

static bool has_empty_struct(const pass_context *c)
{
    IR_EACH(global, &c->m->sections[IR_GLOBALS])
        if (global->op == SpvOpTypeStruct && !global->count)
            return true;
    return false;
}

static bool make_constant(ir_module *m, ir_inst *inst)
{
    if (inst->op != SpvOpCompositeConstruct || inst->count)
        return false;
    ir_replace(m, inst, ir_const_null(m, inst->type));
    return true;
}

const pass pass_empty_structs = {
    {"empty-structs", NULL, "turns the construction of a struct without members into a constant"},
    .applies = has_empty_struct,
    .rewrite = make_constant,
};
