#include "long_vector/quantity.h"

#include "ir/evaluate.h"

static ir_id emit_product(lowering *c, ir_id factor, uint32_t scale)
{
    if (scale == 1)
        return lv_bitcast(c, c->u32, factor);
    if (c->last_product.block != c->b.block || c->last_product.factor != factor ||
        c->last_product.scale != scale) {
        c->last_product.product = lv_with(c, SpvOpIMul, factor, scale);
        c->last_product.block = c->b.block;
        c->last_product.factor = factor;
        c->last_product.scale = scale;
    }
    return c->last_product.product;
}

ir_id quantity_emit(lowering *c, quantity q)
{
    if (!q.id)
        return ir_const_u32(c->m, q.constant);
    ir_id product = emit_product(c, q.id, q.scale);
    return q.constant ? lv_with(c, SpvOpIAdd, product, q.constant) : product;
}

/* For a divisor of both the scale and the constant. */
static ir_id emit_in_units(lowering *c, quantity q, uint32_t unit)
{
    return quantity_emit(c, (quantity){q.id, q.scale / unit, q.constant / unit});
}

quantity quantity_add(lowering *c, quantity a, quantity b)
{
    if (!a.id || !b.id || a.id == b.id)
        return (quantity){a.id ? a.id : b.id, a.scale + b.scale, a.constant + b.constant};
    uint32_t unit = quantity_alignment(quantity_fixed(a.scale | b.scale));
    ir_id x = emit_product(c, a.id, a.scale / unit);
    ir_id y = emit_product(c, b.id, b.scale / unit);
    return (quantity){lv_binary(c, SpvOpIAdd, c->u32, x, y), unit, a.constant + b.constant};
}

quantity quantity_multiply(lowering *c, quantity a, quantity b)
{
    if (!a.id || !b.id)
        return a.id ? quantity_times(a, b.constant) : quantity_times(b, a.constant);
    ir_id x = emit_in_units(c, a, quantity_alignment(a));
    ir_id y = emit_in_units(c, b, quantity_alignment(b));
    return (quantity){lv_binary(c, SpvOpIMul, c->u32, x, y), quantity_alignment(a) * quantity_alignment(b),
                      0};
}

static bool is_power_of_two(uint32_t value)
{
    return (value & (value - 1)) == 0;
}

quantity quantity_divide(lowering *c, quantity q, uint32_t divisor)
{
    if (q.scale % divisor == 0)
        return (quantity){q.id, q.scale / divisor, q.constant / divisor};
    ir_id whole = quantity_emit(c, q);
    if (!is_power_of_two(divisor))
        return (quantity){lv_with(c, SpvOpUDiv, whole, divisor), 1, 0};
    return (quantity){lv_with(c, SpvOpShiftRightLogical, whole, lv_log2(divisor)), 1, 0};
}

quantity quantity_remainder(lowering *c, quantity q, uint32_t divisor)
{
    if (q.scale % divisor == 0)
        return quantity_fixed(q.constant % divisor);
    if (!is_power_of_two(divisor))
        return (quantity){lv_with(c, SpvOpUMod, quantity_emit(c, q), divisor), 1, 0};
    uint32_t unit = quantity_alignment(q);
    return (quantity){lv_with(c, SpvOpBitwiseAnd, emit_in_units(c, q, unit), divisor / unit - 1), unit, 0};
}

quantity quantity_select(lowering *c, ir_id condition, quantity a, quantity b)
{
    uint32_t unit = lv_min(quantity_alignment(a), quantity_alignment(b));
    ir_id x = emit_in_units(c, a, unit);
    ir_id y = emit_in_units(c, b, unit);
    return (quantity){IR_EMIT(&c->b, SpvOpSelect, c->u32, condition, x, y), unit, 0};
}

static bool fixed_value_within(const ir_module *m, ir_id id, uint32_t depth, uint32_t *value)
{
    uint64_t bits;
    if (ir_const_value(m, id, &bits)) {
        *value = (uint32_t)bits;
        return bits >> 32 == 0;
    }
    const ir_inst *def = ir_def(m, id);
    if (depth == 0 || ir_op_of(m, def->type) != SpvOpTypeInt || ir_width(m, def->type) != 32)
        return false;
    uint32_t first = def->op == SpvOpSpecConstantOp;
    uint32_t op = first ? ir_spec_opcode(def) : def->op;
    if (!ir_is_id(def, first) || !fixed_value_within(m, def->ops[first], depth - 1, value))
        return false;
    if (op == SpvOpBitcast || op == SpvOpCopyObject)
        return true;
    uint32_t other;
    if (def->count != first + 2 || !ir_is_id(def, first + 1) ||
        !fixed_value_within(m, def->ops[first + 1], depth - 1, &other) ||
        !evaluate_integer(&(evaluation){op, 32, 32, .a = *value, .b = other}, &bits))
        return false;
    *value = (uint32_t)bits;
    return true;
}

bool lv_fixed_value(const ir_module *m, ir_id id, uint32_t *value)
{
    return fixed_value_within(m, id, 6, value);
}

quantity quantity_of(const ir_module *m, ir_id id)
{
    uint32_t value;
    return lv_fixed_value(m, id, &value) ? quantity_fixed(value) : (quantity){id, 1, 0};
}

quantity quantity_length(const ir_module *m, ir_id type)
{
    if (lv_is_vector_type(m, type) || ir_op_of(m, type) == SpvOpTypeArray)
        return quantity_of(m, ir_length_id(ir_def(m, type)));
    return quantity_fixed(ir_member_count(m, type));
}
