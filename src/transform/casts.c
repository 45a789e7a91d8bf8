#include "transform/casts.h"

/* Given an access chain, SPIRV-Cross writes a cast of the value there for Metal, and not of its address. A
 * runtime array is spared, as it decays to its address. */
static bool is_cast_as_value(const ir_module *m, ir_id value)
{
    const ir_inst *def = ir_def(m, value);
    return (ir_is_access_chain(def) || ir_is_ptr_access_chain(def)) &&
           ir_storage_at(m, value) == SpvStorageClassPhysicalStorageBuffer &&
           ir_op_of(m, ir_pointee_of(m, value)) != SpvOpTypeRuntimeArray;
}

ir_id as_castable(ir_builder *b, ir_id value)
{
    if (!is_cast_as_value(b->m, value))
        return value;
    return IR_EMIT(b, SpvOpSelect, ir_type_of(b->m, value), ir_const_bool(b->m, true), value, value);
}

static bool may_declare_integer(ir_module *m, uint32_t width)
{
    return width == 32 || (width == 16 && ir_has_capability(m, SpvCapabilityInt16)) ||
           (width == 64 && ir_has_capability(m, SpvCapabilityInt64));
}

/* The number of components of a scalar or a short vector of numbers. 0 for any other type. */
static uint32_t number_count(const ir_module *m, ir_id type)
{
    SpvOp op = ir_op_of(m, type);
    bool is_short_vector = op == SpvOpTypeVector && ir_component_count(m, type) <= 4;
    return is_short_vector || op == SpvOpTypeInt || op == SpvOpTypeFloat ? ir_component_count(m, type) : 0;
}

/* The type that a cast between a number and a vector should go through, or 0. GLSL packs a vector only into
 * an integer of its components' signedness, and makes 64 bits only of 16-bit integers or unsigned words. */
static ir_id type_for_packing(ir_module *m, ir_id number, ir_id vector)
{
    uint32_t bits = ir_number_bits(m, vector), width = ir_width(m, vector);
    if (!may_declare_integer(m, bits))
        return 0;
    const ir_inst *part = ir_def(m, ir_scalar_type(m, vector));
    bool is_narrow_integer = part->op == SpvOpTypeInt && width < 32;
    ir_id packed = ir_type_int(m, bits, is_narrow_integer && ir_signedness(part));
    if (number != packed)
        return packed;
    if (bits < 64 || is_narrow_integer)
        return 0;
    ir_id words = ir_type_vector(m, ir_type_u32(m), 2);
    return vector == words ? 0 : words;
}

/* Whether the cast is between a vector of four and one of two, whose halves can be cast. */
static bool is_cast_by_halves(ir_module *m, ir_id from, ir_id to)
{
    uint32_t before = number_count(m, from), after = number_count(m, to), half = ir_number_bits(m, to) / 2;
    return ((before == 4 && after == 2) || (before == 2 && after == 4)) && half >= 32 &&
           may_declare_integer(m, half);
}

/* Whether the cast is between a 16-bit float and two bytes, and has no integer to go through. */
static bool is_cast_doubled(ir_module *m, ir_id from, ir_id to)
{
    return number_count(m, from) * number_count(m, to) == 2 && ir_number_bits(m, from) == 16 &&
           ir_number_bits(m, to) == 16 && !may_declare_integer(m, 16);
}

/* The type that a cast should go through, or 0. */
static ir_id type_between(ir_module *m, ir_id from, ir_id to)
{
    uint32_t before = number_count(m, from), after = number_count(m, to);
    if (!before || !after || before == after)
        return 0;
    if (before == 1)
        return type_for_packing(m, from, to);
    if (after == 1)
        return type_for_packing(m, to, from);
    return ir_number_bits(m, to) == 32 ? ir_type_u32(m) : 0;
}

bool is_cast_in_steps(ir_module *m, ir_id from, ir_id to)
{
    return !ir_is_kernel(m) &&
           (is_cast_by_halves(m, from, to) || is_cast_doubled(m, from, to) || type_between(m, from, to));
}

static ir_id with_count(ir_module *m, ir_id type, uint32_t count)
{
    return ir_type_vector(m, ir_scalar_type(m, type), count);
}

/* Of a vector of two or four. */
static ir_id half_of(ir_builder *b, ir_id vector, uint32_t index)
{
    ir_id type = ir_type_of(b->m, vector);
    if (ir_component_count(b->m, type) == 2)
        return ir_extract(b, vector, &index, 1);
    return IR_EMIT(b, SpvOpVectorShuffle, with_count(b->m, type, 2), vector, vector, 2 * index,
                   2 * index + 1);
}

static ir_id cast_by_halves(ir_builder *b, ir_id type, ir_id value)
{
    ir_id half = with_count(b->m, type, ir_component_count(b->m, type) / 2);
    ir_id low = cast_bits(b, half, half_of(b, value, 0));
    ir_id high = cast_bits(b, half, half_of(b, value, 1));
    return IR_EMIT(b, SpvOpCompositeConstruct, type, low, high);
}

/* Casts a whole word, which holds the value twice. */
static ir_id cast_doubled(ir_builder *b, ir_id type, ir_id value)
{
    ir_id own = ir_type_of(b->m, value);
    ir_id from = with_count(b->m, own, 2 * ir_component_count(b->m, own));
    ir_id to = with_count(b->m, type, 2 * ir_component_count(b->m, type));
    return half_of(b, cast_bits(b, to, IR_EMIT(b, SpvOpCompositeConstruct, from, value, value)), 0);
}

ir_id cast_bits(ir_builder *b, ir_id type, ir_id value)
{
    ir_module *m = b->m;
    ir_id own = ir_type_of(m, value);
    if (own == type)
        return value;
    if (!is_cast_in_steps(m, own, type))
        return IR_EMIT(b, SpvOpBitcast, type, as_castable(b, value));
    if (is_cast_by_halves(m, own, type))
        return cast_by_halves(b, type, value);
    if (is_cast_doubled(m, own, type))
        return cast_doubled(b, type, value);
    ir_id between = type_between(m, own, type);
    return cast_bits(b, type, cast_bits(b, between, value));
}
