/* Instructions that make a scalar of a vector: dot products, Any, All and AllEqual. */
#include "long_vector/operations.h"

enum { ACCUMULATOR = 2 }; /* The operand of a saturating dot product. */

static bool saturates(SpvOp op)
{
    return op == SpvOpSDotAccSat || op == SpvOpUDotAccSat || op == SpvOpSUDotAccSat;
}

static bool is_integer_dot(SpvOp op)
{
    return op == SpvOpSDot || op == SpvOpUDot || op == SpvOpSUDot || saturates(op);
}

bool lv_is_reduction(const lowering *c)
{
    SpvOp op = (SpvOp)c->inst->op;
    return op == SpvOpDot || op == SpvOpAny || op == SpvOpAll || op == SpvOpGroupNonUniformAllEqual ||
           is_integer_dot(op);
}

static ir_id decorated(lowering *c, ir_id value)
{
    ir_copy_decorations(c->m, c->inst->id, value);
    return value;
}

static ir_id extend(lowering *c, ir_id type, ir_id value, bool is_signed)
{
    if (ir_width(c->m, ir_type_of(c->m, value)) == ir_width(c->m, type))
        return value;
    return lv_unary(c, is_signed ? SpvOpSConvert : SpvOpUConvert, type, value);
}

/* What `total` becomes with one more component of each operand. */
static ir_id combine(lowering *c, ir_id total, ir_id a, ir_id b)
{
    SpvOp op = (SpvOp)c->inst->op;
    ir_id type = ir_type_of(c->m, total);
    if (op == SpvOpDot)
        return decorated(
            c, lv_binary(c, SpvOpFAdd, type, total, decorated(c, lv_binary(c, SpvOpFMul, type, a, b))));
    if (is_integer_dot(op)) {
        a = extend(c, type, a, op != SpvOpUDot && op != SpvOpUDotAccSat);
        b = extend(c, type, b, op == SpvOpSDot || op == SpvOpSDotAccSat);
        return lv_binary(c, SpvOpIAdd, type, total, lv_binary(c, SpvOpIMul, type, a, b));
    }
    if (op == SpvOpGroupNonUniformAllEqual)
        a = lv_binary(c, op, type, c->inst->ops[0], a);
    return lv_binary(c, op == SpvOpAny ? SpvOpLogicalOr : SpvOpLogicalAnd, type, total, a);
}

static ir_id add_saturating(lowering *c, ir_id a, ir_id b, bool is_signed)
{
    ir_id type = ir_type_of(c->m, a);
    uint64_t ones = ir_all_ones(ir_width(c->m, type));
    ir_id sum = lv_binary(c, SpvOpIAdd, type, a, b);
    ir_id overflows = lv_binary(c, is_signed ? SpvOpSLessThan : SpvOpULessThan, c->boolean, sum, a);
    ir_id limit = ir_const_bits(c->m, type, ones >> is_signed);
    if (is_signed) {
        ir_id falls = lv_binary(c, SpvOpSLessThan, c->boolean, b, ir_const_null(c->m, type));
        overflows = lv_binary(c, SpvOpLogicalNotEqual, c->boolean, overflows, falls);
        limit = ir_select(&c->b, falls, ir_const_bits(c->m, type, ones ^ ones >> 1), limit);
    }
    return ir_select(&c->b, overflows, limit, sum);
}

bool lv_lower_reduction(lowering *c)
{
    const ir_inst *inst = c->inst;
    SpvOp op = (SpvOp)inst->op;
    ir_id left = inst->ops[op == SpvOpGroupNonUniformAllEqual];
    ir_id right = op == SpvOpDot || is_integer_dot(op) ? ir_right(inst) : left;
    if (!lv_is_any_vector(c->m, left) || !lv_is_any_vector(c->m, right))
        return LV_REFUSE(c, "a dot product needs two vectors");
    quantity length = quantity_length(c->m, ir_type_of(c->m, left));
    if (!lv_check_length(c, length, right))
        return false;
    span_style style = span_style_of(c->m, ir_type_of(c->m, left));
    elements a = elements_of(c, left, style != SPAN_STRAIGHT);
    elements b = right == left ? a : elements_of(c, right, style != SPAN_STRAIGHT);

    ir_id type = is_integer_dot(op) ? ir_type_int(c->m, ir_width(c->m, inst->type), false) : inst->type;
    quantity only = quantity_fixed(0);
    elements total = elements_make(c, type, quantity_fixed(1), style != SPAN_STRAIGHT);
    bool starts_true = op == SpvOpAll || op == SpvOpGroupNonUniformAllEqual;
    elements_set(c, &total, only, starts_true ? ir_const_bool(c->m, true) : ir_const_null(c->m, type));
    for (span s = span_over(length, 1, style); span_next(c, &s);) {
        ir_id x = elements_get(c, &a, s.at);
        ir_id y = right == left ? x : elements_get(c, &b, s.at);
        elements_set(c, &total, only, combine(c, elements_get(c, &total, only), x, y));
    }
    ir_id result = elements_get(c, &total, only);
    if (saturates(op))
        result = add_saturating(c, result, inst->ops[ACCUMULATOR], op != SpvOpUDotAccSat);
    lv_replace(c, lv_bitcast(c, inst->type, result));
    return true;
}
