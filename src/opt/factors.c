/* Multiplies the integer factors that all invocations share before the one that varies. A GPU does that once
 * on its scalar unit, and the shared product is often needed elsewhere too. Products wrap, so this is exact.
 *
 *   Before:  i * height * width          After:  i * (height * width) */
#include "analysis/origin.h"
#include "opt/rules.h"

enum { MOST_DEPTH = 4 };

/* Whether it follows from constants, push constants and uniform blocks alone. False where that takes a long
 * search. */
static bool is_uniform(ir_module *m, ir_id value, uint32_t depth)
{
    const ir_inst *def = ir_def(m, value);
    if (def->op == SpvOpVariable)
        return ir_storage_class(def) == SpvStorageClassPushConstant || is_in_uniform_block(m, value);
    if (ir_is_constant(def))
        return true;
    bool follows_from_operands = def->op == SpvOpLoad || ir_is_access_chain(def) || def->op == SpvOpBitcast ||
                                 def->op == SpvOpCompositeExtract || ir_op_has(def->op, IR_OP_BINARY);
    if (depth > MOST_DEPTH || !follows_from_operands)
        return false;
    IR_EACH_ID_OPERAND(i, def)
        if (!is_uniform(m, def->ops[i], depth + 1))
            return false;
    return true;
}

/* Which operand of an integer product is uniform, where the other is not; or -1. */
static int uniform_side(ir_module *m, const ir_inst *inst)
{
    if (inst->op != SpvOpIMul || decorations_of(m, inst->id) & ~(unsigned)DECOR_NO_WRAP)
        return -1;
    bool left = is_uniform(m, ir_left(inst), 0), right = is_uniform(m, ir_right(inst), 0);
    return left == right ? -1 : right;
}

ir_id opt_group_uniform_factors(pass_context *c, ir_inst *inst)
{
    ir_module *m = c->m;
    int side = is_shader(c) ? uniform_side(m, inst) : -1;
    if (side < 0)
        return 0;
    const ir_inst *inner = ir_def(m, inst->ops[1 - side]);
    int inner_side = uniform_side(m, inner);
    if (inner_side < 0 || inner->list != inst->list || !opt_has_one_user(c, inner->id))
        return 0;
    ir_builder b = ir_before(m, inst);
    ir_id shared = IR_EMIT(&b, SpvOpIMul, inst->type, inner->ops[inner_side], inst->ops[side]);
    return opt_become(c, inst, SpvOpIMul, WORDS(inner->ops[1 - inner_side], shared));
}
