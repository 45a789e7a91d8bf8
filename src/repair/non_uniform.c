/* Carries NonUniform from the index of a descriptor array to the pointer or handle that an access takes.
 * Vulkan asks for the decoration on that very operand, and the validator does not check it.
 *
 *   Before:  %p = OpAccessChain %textures %i     only %i is NonUniform
 *            %image = OpLoad %p
 *   After:   %i, %p and %image are NonUniform */
#include "analysis/decorations.h"
#include "analysis/origin.h"
#include "transform/pass.h"

static void mark(pass_context *c, u32_vec *work, ir_id id)
{
    if (pass_mark(c, id))
        return;
    pass_set_mark(c, id, 1);
    ir_decorate(c->m, id, SpvDecorationNonUniform, NULL, 0);
    VEC_PUSH(&c->scratch, work, id);
}

static bool leads_to_descriptor(const ir_module *m, const ir_inst *user, int operand)
{
    if (ir_is_access_chain(user))
        return operand == IR_BASE;
    if (user->op == SpvOpLoad || user->op == SpvOpCopyObject)
        return ir_is_handle(m, user->type) || (user->op == SpvOpCopyObject && ir_is_pointer(m, user->type));
    return user->op == SpvOpSampledImage || user->op == SpvOpImage ||
           (user->op == SpvOpImageTexelPointer && operand == IR_ACCESSED_IMAGE);
}

static void spread_from(pass_context *c, u32_vec *work, ir_id id)
{
    ir_module *m = c->m;
    IR_EACH_USE(use, m, id) {
        if (leads_to_descriptor(m, use->user, ir_use_index(use)))
            mark(c, work, use->user->id);
        if (use->user->op == SpvOpFunctionCall)
            IR_EACH_PARAM(param, ir_function_at(m, ir_callee(use->user)))
                if (ir_argument_index(param) == (uint32_t)ir_use_index(use))
                    mark(c, work, param->id);
    }
}

static void spread_non_uniform(pass_context *c)
{
    ir_module *m = c->m;
    u32_vec work = {0};
    IR_EACH_IN_CODE(inst, m) {
        bool is_non_uniform = decorations_of(m, inst->id) & DECOR_NON_UNIFORM;
        if (indexes_descriptors(m, inst)
                ? is_non_uniform || decorations_of(m, ir_chain_index(inst)) & DECOR_NON_UNIFORM
                : is_non_uniform && ir_is_handle(m, inst->type))
            mark(c, &work, inst->id);
    }
    VEC_EACH(i, &work)
        spread_from(c, &work, work.items[i]);
}

static bool has_non_uniform(const pass_context *c)
{
    return ir_may_be_decorated(c->m, SpvDecorationNonUniform);
}

const pass pass_non_uniform = {
    {"non-uniform", NULL, "carries NonUniform from a descriptor's index to the operands that accesses take"},
    .applies = has_non_uniform,
    .run = spread_non_uniform,
};
