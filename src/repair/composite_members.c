/* Converts the members of an OpCompositeConstruct to the types that its struct or array has for them, and an
 * extracted struct or array to the type that the OpCompositeExtract declares. DXC builds the result of `sign`
 * on an unsigned matrix from signed rows, and forgets a member's layout in an initializer list. */
#include "analysis/type_facts.h"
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

static bool is_mistyped(const ir_module *m, const ir_inst *inst)
{
    return (inst->op == SpvOpCompositeConstruct && has_mistyped_member(m, inst)) ||
           (inst->op == SpvOpCompositeExtract && inst->type != ir_extracted_type(m, inst));
}

static void convert(ir_module *m, ir_inst *inst)
{
    ir_builder b = ir_before(m, inst);
    if (inst->op == SpvOpCompositeExtract) {
        ir_id member = ir_emit(&b, SpvOpCompositeExtract, ir_extracted_type(m, inst), inst->ops, inst->count);
        ir_supersede(m, inst, coerce_value(&b, inst, member, inst->type));
        return;
    }
    for (uint32_t i = 0; i < inst->count; i++)
        ir_set_operand(m, inst, i, coerce_value(&b, inst, inst->ops[i], ir_member_type(m, inst->type, i)));
}

static void convert_members(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec mistyped = {0};
    IR_EACH(type, &m->sections[IR_GLOBALS])
        if (is_aggregate(m, type->id))
            IR_EACH_USE(use, m, type->id)
                if (is_mistyped(m, use->user))
                    VEC_PUSH(&c->arena, &mistyped, use->user);
    VEC_EACH(i, &mistyped)
        convert(m, mistyped.items[i]);
    m->rewrites += mistyped.count;
}

const pass pass_composite_members = {
    {"composite-members", NULL, "converts the members of a composite to the types that it declares"},
    .applies = has_logical_addressing,
    .run = convert_members,
};
