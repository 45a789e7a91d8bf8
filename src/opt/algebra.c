/* Identities of integers, Booleans and selects, and those of floats that hold for every value: so not x + 0,
 * which changes -0, nor x * 0, nor any reassociation. */
#include "opt/rules.h"

ir_id opt_become(pass_context *c, ir_inst *inst, SpvOp op, const uint32_t *ops, uint32_t count)
{
    ir_rewrite(c->m, inst, op, inst->type, ops, count);
    if (decorations_of(c->m, inst->id) & DECOR_NO_WRAP) {
        ir_undecorate(c->m, inst->id, SpvDecorationNoSignedWrap);
        ir_undecorate(c->m, inst->id, SpvDecorationNoUnsignedWrap);
    }
    return inst->id;
}

/* The operands of integer arithmetic may differ from its result in signedness. */
static ir_id same_bits(pass_context *c, ir_inst *inst, ir_id value)
{
    return ir_type_of(c->m, value) == inst->type ? value : opt_become(c, inst, SpvOpBitcast, &value, 1);
}

/* An operand whose work `inst` may take over. A relaxed instruction would do it with too few bits. */
static const ir_inst *peek_to_absorb(const pass_context *c, const ir_inst *inst, ir_id operand)
{
    bool loses_precision = decorations_of(c->m, inst->id) & ~decorations_of(c->m, operand) & DECOR_RELAXED;
    return opt_peek(c, loses_precision ? 0 : operand);
}

static ir_id with_equal_operands(pass_context *c, ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
        return same_bits(c, inst, ir_left(inst));
    case SpvOpISub:
    case SpvOpBitwiseXor:
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual:
    case SpvOpULessThan:
    case SpvOpSLessThan:
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
        return opt_make_splat(c, inst->type, 0);
    case SpvOpLogicalEqual:
    case SpvOpIEqual:
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
        return opt_make_splat(c, inst->type, 1);
    default:
        return 0;
    }
}

static bool is_float_identity(pass_context *c, const ir_inst *inst, uint64_t k, uint32_t width)
{
    if (c->optimizer->keeps_identities || decorations_of(c->m, inst->id) & DECOR_NO_CONTRACTION)
        return false;
    uint64_t one = width == 16 ? 0x3c00 : width == 32 ? 0x3f800000 : 0x3ff0000000000000;
    return k == (inst->op == SpvOpFAdd ? (uint64_t)1 << (width - 1) : inst->op == SpvOpFSub ? 0 : one);
}

/* `inst` is x op k, in either order if that makes no difference. */
static ir_id with_splat(pass_context *c, ir_inst *inst, ir_id x, uint64_t k)
{
    uint32_t width = opt_number_type(c, inst->type).width;
    uint64_t ones = ir_all_ones(width);
    switch (inst->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpBitwiseXor:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return k == 0 ? same_bits(c, inst, x) : 0;
    case SpvOpIMul:
        return k == 1 ? same_bits(c, inst, x) : k == 0 ? opt_make_splat(c, inst->type, 0) : 0;
    case SpvOpUDiv:
    case SpvOpSDiv:
        return k == 1 ? same_bits(c, inst, x) : 0;
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return k == 1 ? opt_make_splat(c, inst->type, 0) : 0;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return k == ones ? same_bits(c, inst, x) : k == 0 ? opt_make_splat(c, inst->type, 0) : 0;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return k == 0 ? same_bits(c, inst, x) : k == ones ? opt_make_splat(c, inst->type, ones) : 0;
    case SpvOpLogicalEqual:
    case SpvOpLogicalNotEqual:
        return k == (inst->op == SpvOpLogicalEqual) ? x : opt_become(c, inst, SpvOpLogicalNot, &x, 1);
    case SpvOpULessThan:
    case SpvOpUGreaterThanEqual:
        return k == 0 ? opt_make_splat(c, inst->type, inst->op == SpvOpUGreaterThanEqual) : 0;
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpVectorTimesScalar:
        return is_float_identity(c, inst, k, width) ? x : 0;
    default:
        return 0;
    }
}

/* Which operand of a binary instruction is constant, or -1. The first counts only where order does not. */
static int constant_side(const pass_context *c, const ir_inst *inst)
{
    if (opt_is_constant(c->m, ir_right(inst)))
        return 1;
    return ir_op_has(inst->op, IR_OP_COMMUTATIVE) && opt_is_constant(c->m, ir_left(inst)) ? 0 : -1;
}

static bool is_additive(uint32_t op)
{
    return op == SpvOpIAdd || op == SpvOpISub;
}

/* (y op j) op k becomes y op (j op k). */
static ir_id gather_constants(pass_context *c, ir_inst *inst, ir_id x, ir_id k)
{
    const ir_inst *inner = peek_to_absorb(c, inst, x);
    SpvOp op = (SpvOp)inst->op;
    bool is_associative =
        op == SpvOpIMul || op == SpvOpBitwiseAnd || op == SpvOpBitwiseOr || op == SpvOpBitwiseXor;
    if (is_additive(op) && is_additive(inner->op))
        op = op == inner->op ? SpvOpIAdd : SpvOpISub;
    else if (!is_associative || inner->op != op)
        return 0;
    int side = constant_side(c, inner);
    if (side < 0 || !opt_has_one_user(c, x))
        return 0;
    ir_id both = opt_fold_pair(c, op, inst->type, inner->ops[side], k);
    return both ? opt_become(c, inst, (SpvOp)inner->op, WORDS(inner->ops[1 - side], both)) : 0;
}

/* (c ? j : k) == k is !c, which is how front ends read a Boolean that they kept as an integer. */
static ir_id compare_select(pass_context *c, ir_inst *inst, ir_id x, uint64_t k)
{
    const ir_inst *select = opt_peek(c, x);
    uint64_t if_true, if_false;
    if ((inst->op != SpvOpIEqual && inst->op != SpvOpINotEqual) || select->op != SpvOpSelect ||
        ir_type_of(c->m, ir_condition(select)) != inst->type ||
        !opt_read_splat(c, ir_if_true(select), &if_true) ||
        !opt_read_splat(c, ir_if_false(select), &if_false))
        return 0;
    bool when_true = (if_true == k) == (inst->op == SpvOpIEqual);
    if ((if_true == k) == (if_false == k))
        return opt_make_splat(c, inst->type, when_true);
    return when_true ? ir_condition(select) : opt_become(c, inst, SpvOpLogicalNot, select->ops, 1);
}

/* (a + b) - b and (a - b) + b. */
static ir_id cancel(pass_context *c, ir_inst *inst)
{
    const ir_inst *inner = opt_peek(c, ir_left(inst));
    if (!is_additive(inst->op) || !is_additive(inner->op) || inner->op == inst->op)
        return 0;
    if (ir_right(inner) == ir_right(inst))
        return same_bits(c, inst, ir_left(inner));
    return inner->op == SpvOpIAdd && ir_left(inner) == ir_right(inst) ? same_bits(c, inst, ir_right(inner))
                                                                      : 0;
}

/* 0 / x and 0 << x. Where x is out of range, the result is undefined. */
static bool is_zero_from_the_left(pass_context *c, const ir_inst *inst)
{
    uint64_t left;
    switch (inst->op) {
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return opt_read_splat(c, ir_left(inst), &left) && !left;
    default:
        return false;
    }
}

static ir_id simplify_binary(pass_context *c, ir_inst *inst)
{
    if (ir_left(inst) == ir_right(inst))
        return with_equal_operands(c, inst);
    if (is_zero_from_the_left(c, inst))
        return opt_make_splat(c, inst->type, 0);
    int side = constant_side(c, inst);
    if (side < 0)
        return cancel(c, inst);
    ir_id x = inst->ops[1 - side], constant = inst->ops[side], result = 0;
    uint64_t k;
    if (opt_read_splat(c, constant, &k)) {
        result = with_splat(c, inst, x, k);
        result = result ? result : compare_select(c, inst, x, k);
    }
    return result ? result : gather_constants(c, inst, x, constant);
}

/* Floats are left out: drivers may assume that there is no NaN, and differ in how they then compare one. */
static SpvOp opposite_comparison(uint32_t op)
{
    static const SpvOp pairs[][2] = {
        {SpvOpIEqual, SpvOpINotEqual},
        {SpvOpLogicalEqual, SpvOpLogicalNotEqual},
        {SpvOpULessThan, SpvOpUGreaterThanEqual},
        {SpvOpSLessThan, SpvOpSGreaterThanEqual},
        {SpvOpUGreaterThan, SpvOpULessThanEqual},
        {SpvOpSGreaterThan, SpvOpSLessThanEqual},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (op == pairs[i][0] || op == pairs[i][1])
            return pairs[i][op == pairs[i][0]];
    return SpvOpNop;
}

static ir_id simplify_negation(pass_context *c, ir_inst *inst)
{
    const ir_inst *inner = peek_to_absorb(c, inst, ir_source(inst));
    if (inner->op == inst->op)
        return inst->op == SpvOpFNegate && c->optimizer->keeps_identities
                   ? 0
                   : same_bits(c, inst, ir_source(inner));
    SpvOp opposite = inst->op == SpvOpLogicalNot ? opposite_comparison(inner->op) : SpvOpNop;
    return opposite && opt_has_one_user(c, inner->id) ? opt_become(c, inst, opposite, inner->ops, 2) : 0;
}

static ir_id simplify_select(pass_context *c, ir_inst *inst)
{
    ir_id condition = ir_condition(inst), a = ir_if_true(inst), b = ir_if_false(inst);
    uint64_t k;
    if (a == b)
        return a;
    if (opt_read_splat(c, condition, &k))
        return k ? a : b;
    const ir_inst *inner = opt_peek(c, condition);
    if (inner->op == SpvOpLogicalNot)
        return opt_become(c, inst, SpvOpSelect, WORDS(ir_source(inner), b, a));
    if (ir_type_of(c->m, condition) != inst->type)
        return 0;
    uint64_t if_true = 1, if_false = 0; /* What an arm that is the condition itself stands for. */
    bool knows_true = a == condition || opt_read_splat(c, a, &if_true);
    bool knows_false = b == condition || opt_read_splat(c, b, &if_false);
    /* In LLVM a select stops poison in the arm that it does not take, and a logical operation passes it on.
     */
    bool may_take_both = !ir_is_kernel(c->m) || (knows_true && knows_false);
    if (knows_true && if_true && may_take_both)
        return opt_become(c, inst, SpvOpLogicalOr, WORDS(condition, b));
    if (knows_false && !if_false && may_take_both)
        return opt_become(c, inst, SpvOpLogicalAnd, WORDS(condition, a));
    return knows_true && knows_false ? opt_become(c, inst, SpvOpLogicalNot, &condition, 1) : 0;
}

static ir_id simplify_bitcast(pass_context *c, ir_inst *inst)
{
    if (ir_type_of(c->m, ir_source(inst)) == inst->type)
        return ir_source(inst);
    const ir_inst *inner = peek_to_absorb(c, inst, ir_source(inst));
    if (inner->op != SpvOpBitcast)
        return 0;
    ir_id source = ir_type_of(c->m, ir_source(inner));
    uint32_t from = opt_number_type(c, source).count, to = opt_number_type(c, inst->type).count;
    /* Between a pointer and a number, the widths need not agree. */
    bool are_numbers = from && to && opt_number_type(c, inner->type).count;
    /* GLSL has few casts that regroup the bits. For the others SPIRV-Cross writes the bare operand. */
    bool is_expressible = from == to || ir_is_kernel(c->m);
    bool is_same_pointer =
        source == inst->type && ir_is_pointer(c->m, source) && ir_is_pointer(c->m, inner->type);
    return (are_numbers && is_expressible) || is_same_pointer ? same_bits(c, inst, ir_source(inner)) : 0;
}

ir_id opt_simplify_algebra(pass_context *c, ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpSelect:
        return simplify_select(c, inst);
    case SpvOpBitcast:
        return simplify_bitcast(c, inst);
    case SpvOpNot:
    case SpvOpLogicalNot:
    case SpvOpSNegate:
    case SpvOpFNegate:
        return simplify_negation(c, inst);
    default:
        return ir_op_has(inst->op, IR_OP_BINARY) && opt_number_type(c, inst->type).count
                   ? simplify_binary(c, inst)
                   : 0;
    }
}
