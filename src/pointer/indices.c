#include "pointer/indices.h"

#include "transform/casts.h"

enum { LONGEST_VECTOR = 4 };

uint32_t indices_in_type(const ir_module *m, ir_id type)
{
    uint32_t width = ir_width(m, type), count = ir_component_count(m, type);
    bool is_narrow_float = width < 32 && ir_op_of(m, ir_scalar_type(m, type)) == SpvOpTypeFloat;
    if (!width || is_narrow_float || count > LONGEST_VECTOR ||
        ir_op_of(m, type) == SpvOpTypeCooperativeVectorNV)
        return 0;
    return width > 32 ? 2 * count : count;
}

ir_id index_from_integer(ir_builder *b, ir_id integer)
{
    ir_module *m = b->m;
    ir_id type = ir_type_of(m, integer), u32 = ir_type_u32(m);
    uint32_t width = ir_width(m, type);
    uint64_t bits;
    if (type == u32)
        return integer;
    if (width > 32 && ir_has_capability(m, CAPABILITY_64_BIT_INDEXING)) {
        ir_error(m, DIAG_LIMIT, ir_def(m, integer),
                 "this 64-bit index is in a pointer that is passed or kept, where the limit is 32 bits");
        diag_hint(m->diag, "use the pointer where it is made, or a 32-bit index");
    }
    if (!ir_const_value(m, integer, &bits))
        return IR_EMIT(b, width == 32 ? SpvOpBitcast : SpvOpSConvert, u32, integer);
    if (width > 0 && width < 32 && bits >> (width - 1))
        bits |= UINT64_MAX << width;
    return ir_const_u32(m, (uint32_t)bits);
}

ir_id index_to_integer(ir_builder *b, ir_id type, ir_id index)
{
    if (type == ir_type_of(b->m, index))
        return index;
    return IR_EMIT(b, ir_width(b->m, type) == 32 ? SpvOpBitcast : SpvOpSConvert, type, index);
}

void indices_split(ir_builder *b, arena *a, ir_id value, u32_vec *indices)
{
    ir_module *m = b->m;
    ir_id type = ir_type_of(m, value);
    for (uint32_t i = 0; i < ir_component_count(m, type); i++) {
        ir_id scalar = ir_extract(b, value, &i, ir_op_of(m, type) == SpvOpTypeVector);
        if (ir_width(m, type) <= 32) {
            VEC_PUSH(a, indices, index_from_integer(b, scalar));
            continue;
        }
        ir_id halves = cast_bits(b, packed_type(m, 2), scalar);
        VEC_PUSH(a, indices, unpack_word(b, halves, 0));
        VEC_PUSH(a, indices, unpack_word(b, halves, 1));
    }
}

ir_id indices_join(ir_builder *b, ir_id type, const ir_id *indices)
{
    ir_module *m = b->m;
    ir_id scalar = ir_scalar_type(m, type), components[LONGEST_VECTOR] = {0};
    uint32_t count = ir_component_count(m, type);
    for (size_t i = 0; i < count; i++)
        components[i] = ir_width(m, type) <= 32 ? index_to_integer(b, scalar, indices[i])
                                                : cast_bits(b, scalar, pack_words(b, &indices[2 * i], 2));
    return scalar == type ? components[0] : ir_emit(b, SpvOpCompositeConstruct, type, components, count);
}

ir_id packed_type(ir_module *m, uint32_t count)
{
    if (!count)
        return ir_type_void(m);
    ir_id u32 = ir_type_u32(m);
    return count <= LONGEST_VECTOR ? ir_type_vector(m, u32, count)
                                   : ir_type_array(m, u32, ir_const_u32(m, count));
}

ir_id pack_words(ir_builder *b, const ir_id *indices, uint32_t count)
{
    if (count == 1)
        return indices[0];
    ir_id type = packed_type(b->m, count);
    for (uint32_t i = 0; i < count; i++)
        if (ir_op_of(b->m, indices[i]) != SpvOpConstant)
            return ir_emit(b, SpvOpCompositeConstruct, type, indices, count);
    return ir_intern(b->m, SpvOpConstantComposite, type, indices, count);
}

ir_id unpack_word(ir_builder *b, ir_id packed, uint32_t i)
{
    return ir_extract(b, packed, &i, ir_op_of(b->m, ir_type_of(b->m, packed)) != SpvOpTypeInt);
}
