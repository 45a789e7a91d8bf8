/* Shortens access chains. */
#include "opt/rules.h"
#include "opt/steps.h"

enum { MOST_OPERANDS = 32 };

static bool is_in_bounds(const ir_inst *chain)
{
    return chain->op == SpvOpInBoundsAccessChain || chain->op == SpvOpInBoundsPtrAccessChain;
}

/* A chain on a chain that has no other user takes its indices. */
static ir_id join(optimizer *o, ir_inst *inst)
{
    const ir_inst *inner = ir_def(o->m, inst->ops[0]);
    uint32_t count = inner->count + inst->count - 1u, ops[MOST_OPERANDS];
    if (!ir_is_access_chain(inner) || count > MOST_OPERANDS || !opt_has_one_user(o, inner->id) ||
        opt_decorations(o, inner->id) & ~(opt_decorations(o, inst->id) | DECOR_RELAXED))
        return 0;
    for (uint32_t i = 0; i < count; i++)
        ops[i] = i < inner->count ? inner->ops[i] : inst->ops[i - inner->count + 1];
    return opt_become(o, inst, is_in_bounds(inner) ? (SpvOp)inst->op : SpvOpAccessChain, ops, count);
}

ir_id opt_simplify_chain(optimizer *o, ir_inst *inst)
{
    if (ir_is_access_chain(inst))
        return inst->count == 1 ? inst->ops[0] : join(o, inst);
    uint64_t element;
    if (inst->count > MOST_OPERANDS || !ir_const_value(o->m, inst->ops[1], &element) || element)
        return 0;
    uint32_t ops[MOST_OPERANDS] = {inst->ops[0]};
    for (uint32_t i = 2; i < inst->count; i++)
        ops[i - 1] = inst->ops[i];
    return opt_become(o, inst, is_in_bounds(inst) ? SpvOpInBoundsAccessChain : SpvOpAccessChain, ops,
                      inst->count - 1u);
}

/* The index of a[i - 1] may become -1 where the access never runs. A logical pointer may not have a negative
 * constant for an index, but may have the same bits unsigned. */
void opt_mend_negative_indices(optimizer *o)
{
    ir_module *m = o->m;
    opt_begin_step(o);
    IR_EACH(constant, &m->sections[IR_GLOBALS]) {
        const ir_inst *type = ir_def(m, constant->type);
        uint64_t bits;
        if (type->op != SpvOpTypeInt || !type->ops[1] || !ir_const_value(m, constant->id, &bits) ||
            bits <= ir_all_ones(type->ops[0]) >> 1)
            continue;
        ir_inst_vec users = ir_users(m, &o->scratch, constant->id);
        VEC_EACH(k, &users) {
            ir_inst *chain = users.items[k];
            for (uint32_t i = ir_first_index(chain);
                 i < chain->count && opt_type_has(o, chain->type, TYPE_IS_OPAQUE); i++)
                if (chain->ops[i] == constant->id)
                    ir_set_operand(m, chain, i, ir_const_bits(m, ir_type_int(m, type->ops[0], false), bits));
        }
    }
}
