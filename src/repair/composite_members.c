/* Converts the members of an OpCompositeConstruct to the types that its struct or array has for them.
 * DXC builds the result of `sign` on an unsigned matrix from signed rows. */
#include "pointer/coerce.h"
#include "transform/coerce_value.h"
#include "transform/pass.h"

static bool has_mistyped_member(const ir_module *m, const ir_inst *construct)
{
    for (uint32_t i = 0; i < construct->count; i++)
        if (ir_type_of(m, construct->ops[i]) != ir_member_type(m, construct->type, i))
            return true;
    return false;
}

static void convert_members(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec constructs = {0};
    IR_EACH(type, &m->sections[IR_GLOBALS])
        if (type->op == SpvOpTypeArray || type->op == SpvOpTypeStruct)
            IR_EACH_USE(use, m, type->id)
                if (use->user->op == SpvOpCompositeConstruct && has_mistyped_member(m, use->user))
                    VEC_PUSH(&c->arena, &constructs, use->user);
    VEC_EACH(i, &constructs) {
        ir_inst *inst = constructs.items[i];
        ir_builder b = ir_before(m, inst);
        for (uint32_t j = 0; j < inst->count; j++)
            ir_set_operand(m, inst, j,
                           coerce_value(&b, inst, inst->ops[j], ir_member_type(m, inst->type, j)));
        m->rewrites++;
    }
}

const pass pass_composite_members = {
    {"composite-members", NULL, "converts the members of a composite to the types that it declares"},
    .applies = has_logical_addressing,
    .run = convert_members,
};
