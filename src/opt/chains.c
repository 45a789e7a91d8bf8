/* Shortens access chains. */
#include "opt/rules.h"

enum { MOST_OPERANDS = 32 };

static bool is_in_bounds(const ir_inst *chain)
{
    return chain->op == SpvOpInBoundsAccessChain || chain->op == SpvOpInBoundsPtrAccessChain;
}

/* A chain on a chain that has no other user takes its indices. */
static ir_id join(pass_context *c, ir_inst *inst)
{
    const ir_inst *inner = ir_def(c->m, ir_base(inst));
    uint32_t count = inner->count + inst->count - 1u, ops[MOST_OPERANDS];
    if (!ir_is_access_chain(inner) || count > MOST_OPERANDS || !opt_has_one_user(c, inner->id) ||
        decorations_of(c->m, inner->id) & ~(decorations_of(c->m, inst->id) | DECOR_RELAXED))
        return 0;
    for (uint32_t i = 0; i < count; i++)
        ops[i] = i < inner->count ? inner->ops[i] : inst->ops[i - inner->count + 1];
    return opt_become(c, inst, is_in_bounds(inner) ? (SpvOp)inst->op : SpvOpAccessChain, ops, count);
}

ir_id opt_simplify_chain(pass_context *c, ir_inst *inst)
{
    if (ir_is_access_chain(inst))
        return inst->count == 1 ? ir_base(inst) : join(c, inst);
    uint64_t element;
    if (inst->count > MOST_OPERANDS || !ir_const_value(c->m, ir_element(inst), &element) || element)
        return 0;
    uint32_t ops[MOST_OPERANDS] = {ir_base(inst)};
    for (uint32_t i = 2; i < inst->count; i++)
        ops[i - 1] = inst->ops[i];
    return opt_become(c, inst, is_in_bounds(inst) ? SpvOpInBoundsAccessChain : SpvOpAccessChain, ops,
                      inst->count - 1u);
}
