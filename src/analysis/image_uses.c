#include "analysis/image_uses.h"

static ir_id parameter_for(const ir_module *m, const ir_use *argument)
{
    const ir_function *callee = ir_function_at(m, ir_callee(argument->user));
    int index = 0;
    IR_EACH_PARAM(param, callee)
        if (++index == ir_use_index(argument))
            return param->id;
    return 0;
}

/* The value or pointer that takes the descriptor further, or 0. */
static ir_id carrier_of(const ir_module *m, const ir_use *use)
{
    const ir_inst *user = use->user;
    if (user->op == SpvOpFunctionCall)
        return parameter_for(m, use);
    if (user->op == SpvOpImage && ir_op_of(m, ir_source(user)) == SpvOpSampledImage)
        return 0; /* That leaves the sampler behind. */
    bool carries = ir_is_handle(m, ir_without_arrays(m, user->type)) || ir_is_access_chain(user) ||
                   user->op == SpvOpCopyObject;
    return carries ? user->id : 0;
}

static void note_use(arena *a, image_uses *found, ir_inst *user)
{
    bool compares = ir_op_has(user->op, IR_OP_COMPARES_DEPTH),
         is_pointer = user->op == SpvOpImageTexelPointer;
    bool samples = !compares && ir_op_has(user->op, IR_OP_TAKES_SAMPLER);
    found->compares |= compares;
    found->samples |= samples;
    found->writes |= is_pointer || user->op == SpvOpImageWrite;
    found->reads |=
        is_pointer || samples || (user->op != SpvOpImageWrite && ir_op_has(user->op, IR_OP_TEXEL_ACCESS));
    VEC_PUSH(a, &found->uses, user);
}

static void visit(arena *a, map *seen, u32_vec *work, ir_id id)
{
    if (id && !map_get(seen, id)) {
        map_put(a, seen, id, 1);
        VEC_PUSH(a, work, id);
    }
}

image_uses image_uses_of(const ir_module *m, arena *a, ir_id variable)
{
    image_uses found = {0};
    u32_vec work = {0};
    map seen = {0};
    bool is_sampler = ir_op_of(m, ir_without_arrays(m, ir_pointee_of(m, variable))) == SpvOpTypeSampler;
    visit(a, &seen, &work, variable);
    VEC_EACH(i, &work)
        IR_EACH_USE(use, m, work.items[i]) {
            ir_inst *user = use->user;
            ir_id carrier = user->op == SpvOpImage && !is_sampler ? user->id : carrier_of(m, use);
            visit(a, &seen, &work, carrier);
            bool is_access = ir_class(user) == GRAMMAR_CLASS_IMAGE || user->op == SpvOpImageTexelPointer;
            if (!carrier && is_access && user->op != SpvOpImage)
                note_use(a, &found, user);
        }
    return found;
}
