/* Computes instructions whose operands are all constant. */
#include "ir/evaluate.h"
#include "opt/rules.h"

enum { MOST_OPERANDS = 3 };

static ir_id fold_bitcast(pass_context *c, ir_id type, const number *from)
{
    number_type to = opt_number_type(c, type);
    if (to.kind == SpvOpTypeBool || from->type.kind == SpvOpTypeBool ||
        to.width * to.count != from->type.width * from->type.count)
        return 0;
    uint64_t bits[MOST_COMPONENTS] = {0};
    for (uint32_t at = 0; at < to.width * to.count; at += 8) {
        uint64_t byte = from->bits[at / from->type.width] >> at % from->type.width & 0xff;
        bits[at / to.width] |= byte << at % to.width;
    }
    return opt_make_number(c, type, bits);
}

static ir_id fold_any_or_all(pass_context *c, bool is_all, ir_id type, const number *from)
{
    uint32_t set = 0;
    for (uint32_t i = 0; i < from->type.count; i++)
        set += from->bits[i] != 0;
    return opt_make_splat(c, type, is_all ? set == from->type.count : set > 0);
}

static ir_id fold_components(pass_context *c, evaluation e, ir_id type, const number *in, uint32_t count)
{
    number_type out = opt_number_type(c, type);
    uint64_t bits[MOST_COMPONENTS], *operands[MOST_OPERANDS] = {&e.a, &e.b, &e.c};
    e.width = in[0].type.width;
    e.result_width = out.width;
    for (uint32_t i = 0; i < out.count; i++) {
        for (uint32_t k = 0; k < count; k++) {
            if (in[k].type.count != 1 && in[k].type.count != out.count)
                return 0;
            *operands[k] = in[k].bits[in[k].type.count == 1 ? 0 : i];
        }
        if (!evaluate(&e, in[0].type.kind == SpvOpTypeFloat, &bits[i]))
            return 0;
    }
    return opt_make_number(c, type, bits);
}

/* Rounds after each step, from the first component to the last. */
static ir_id fold_dot(pass_context *c, evaluation e, ir_id type, const number *in)
{
    uint64_t sum = 0, product;
    e.width = e.result_width = in[0].type.width;
    for (uint32_t i = 0; i < in[0].type.count && in[0].type.count == in[1].type.count; i++) {
        e.op = SpvOpFMul;
        e.a = in[0].bits[i];
        e.b = in[1].bits[i];
        if (!evaluate_float(&e, &product))
            return 0;
        e.op = SpvOpFAdd;
        e.a = sum;
        e.b = product;
        if (i && !evaluate_float(&e, &product))
            return 0;
        sum = product;
    }
    return opt_make_splat(c, type, sum);
}

static ir_id fold(pass_context *c, evaluation e, ir_id type, const ir_id *operands, uint32_t count)
{
    number in[MOST_OPERANDS];
    if (!count || count > MOST_OPERANDS)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        if (!opt_read_number(c, operands[i], &in[i]))
            return 0;
    if (!opt_number_type(c, type).count)
        return 0;
    if (e.op == SpvOpBitcast)
        return fold_bitcast(c, type, &in[0]);
    if (e.op == SpvOpDot && count == 2)
        return fold_dot(c, e, type, in);
    if (e.op == SpvOpAny || e.op == SpvOpAll)
        return fold_any_or_all(c, e.op == SpvOpAll, type, &in[0]);
    return fold_components(c, e, type, in, count);
}

ir_id opt_fold_pair(pass_context *c, SpvOp op, ir_id type, ir_id a, ir_id b)
{
    return fold(c, (evaluation){.op = op, .only_exact = true}, type, WORDS(a, b));
}

ir_id opt_fold(pass_context *c, const ir_inst *inst)
{
    uint32_t first = inst->op == SpvOpExtInst ? 2 : 0;
    if (!opt_is_constant(c->m, ir_word(inst, first)))
        return 0;
    if (first && ir_ext_set_of(c->m, inst) != IR_SET_GLSL)
        return 0;
    evaluation e = {.op = first ? GLSL_BASE + (ir_ext_opcode(inst) & 0xffff) : inst->op};
    /* A precise result must match another shader's, where the device works it out at run time. */
    e.only_exact = c->optimizer->keeps_rounding || decorations_of(c->m, inst->id) & DECOR_NO_CONTRACTION;
    return fold(c, e, inst->type, inst->ops + first, inst->count - first);
}
