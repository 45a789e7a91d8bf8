#include "lower/webgpu/raw_access.h"

#include "analysis/type_facts.h"
#include "lower/webgpu/webgpu.h"

enum { WORD = 4, MOST_UNROLLED_SCALARS = 256 };

/* ---- Places */

static uint32_t scalar_size(const raw_memory *r, ir_id type)
{
    return r->has_layout ? ir_width(r->m, type) / 8 : WORD;
}

uint32_t raw_stride(const raw_memory *r, raw_place place)
{
    ir_module *m = r->m;
    ir_id element = ir_member_type(m, place.type, 0);
    uint32_t stride = 0;
    if (!r->has_layout)
        return WORD * count_scalars(m, element);
    if (ir_op_of(m, place.type) == SpvOpTypeVector)
        return place.component_stride ? place.component_stride : scalar_size(r, element);
    if (ir_op_of(m, place.type) == SpvOpTypeMatrix)
        return place.is_row_major ? scalar_size(r, element) : place.matrix_stride;
    ir_decoration_literal(m, place.type, SpvDecorationArrayStride, &stride);
    return stride;
}

raw_place raw_member(const raw_memory *r, raw_place place, uint32_t index)
{
    ir_module *m = r->m;
    raw_place member = place;
    member.type = ir_member_type(m, place.type, index);
    member.component_stride =
        ir_op_of(m, place.type) == SpvOpTypeMatrix && place.is_row_major ? place.matrix_stride : 0;
    if (ir_op_of(m, place.type) != SpvOpTypeStruct) {
        member.offset += index * raw_stride(r, place);
    } else if (r->has_layout) {
        uint32_t offset = 0;
        ir_member_decoration_literal(m, place.type, index, SpvDecorationOffset, &offset);
        ir_member_decoration_literal(m, place.type, index, SpvDecorationMatrixStride, &member.matrix_stride);
        member.is_row_major = ir_find_member_decoration(m, place.type, index, SpvDecorationRowMajor);
        member.offset += offset;
    } else {
        for (uint32_t i = 0; i < index; i++)
            member.offset += WORD * count_scalars(m, ir_member_type(m, place.type, i));
    }
    return member;
}

static ir_id scaled(raw_memory *r, ir_id value, uint32_t factor)
{
    return factor == 1 ? value : with_constant(&r->b, SpvOpIMul, value, factor);
}

raw_place raw_step(raw_memory *r, raw_place place, ir_id index)
{
    uint64_t known;
    if (ir_const_value(r->m, index, &known))
        return raw_member(r, place, (uint32_t)known);
    if (ir_width(r->m, ir_type_of(r->m, index)) != 32)
        index = IR_EMIT(&r->b, SpvOpSConvert, ir_type_int(r->m, 32, true), index);
    uint32_t stride = raw_stride(r, place), old_unit = place.dynamic ? place.unit : r->cell;
    raw_place element = raw_member(r, place, 0);
    for (element.unit = old_unit; stride % element.unit;)
        element.unit /= 2;
    element.dynamic = scaled(r, as_unsigned(&r->b, index), stride / element.unit);
    if (place.dynamic)
        element.dynamic =
            binary(&r->b, SpvOpIAdd, scaled(r, place.dynamic, old_unit / element.unit), element.dynamic);
    return element;
}

/* Whether the place's position within `size` bytes is known now. */
static bool is_known_within(raw_place place, uint32_t size)
{
    return !place.dynamic || place.unit % size == 0;
}

/* The place's offset divided by `size`, a power of two. */
static ir_id offset_in(raw_memory *r, raw_place place, uint32_t size)
{
    if (!place.dynamic)
        return ir_const_u32(r->m, place.offset / size);
    uint32_t unit = place.unit < size ? place.unit : size;
    ir_id count = scaled(r, place.dynamic, place.unit / unit);
    if (place.offset / unit)
        count = with_constant(&r->b, SpvOpIAdd, count, place.offset / unit);
    return unit == size ? count : with_constant(&r->b, SpvOpUDiv, count, size / unit);
}

/* ---- Words */

ir_id raw_word_pointer(raw_memory *r, raw_place place)
{
    ir_id path[2] = {ir_const_u32(r->m, 0)};
    path[r->is_block] = offset_in(r, place, r->cell);
    return ir_access_chain(&r->b, r->variable, path, 1U + r->is_block);
}

/* `value` is 0 for a load. */
static ir_id atomic(raw_memory *r, SpvOp op, raw_place place, ir_id value)
{
    ir_id ops[4] = {raw_word_pointer(r, place)};
    bool is_vulkan_model = ir_memory_model(r->m) == SpvMemoryModelVulkan;
    ops[1] = ir_const_u32(r->m, !r->is_block      ? SpvScopeWorkgroup
                                : is_vulkan_model ? SpvScopeQueueFamily
                                                  : SpvScopeDevice);
    ops[2] = ir_const_u32(r->m, SpvMemorySemanticsMaskNone);
    ops[3] = value;
    return ir_emit(&r->b, op, op == SpvOpAtomicStore ? 0 : r->word, ops, value ? 4 : 3);
}

static ir_id load_cell(raw_memory *r, raw_place place)
{
    bool is_known = is_known_within(place, r->cell);
    if (is_known && r->last_cell.value && r->last_cell.dynamic == place.dynamic &&
        r->last_cell.index == place.offset / r->cell)
        return r->last_cell.value;
    ir_id value = r->is_atomic ? atomic(r, SpvOpAtomicLoad, place, 0) : raw_word_pointer(r, place);
    if (!r->is_atomic)
        value = ir_load_with(&r->b, ir_pointee_of(r->m, value), value, &r->access);
    r->last_cell.value = is_known ? value : 0;
    r->last_cell.dynamic = place.dynamic;
    r->last_cell.index = place.offset / r->cell;
    return value;
}

/* The component of a vector that holds the place, where each takes `size` bytes. */
static ir_id component_at(raw_memory *r, ir_id vector, raw_place place, uint32_t size)
{
    ir_id type = ir_type_of(r->m, vector);
    uint32_t count = ir_component_count(r->m, type);
    if (is_known_within(place, size * count))
        return ir_extract(&r->b, vector, WORDS(place.offset / size % count));
    ir_id index = with_constant(&r->b, SpvOpBitwiseAnd, offset_in(r, place, size), count - 1);
    return IR_EMIT(&r->b, SpvOpVectorExtractDynamic, ir_scalar_type(r->m, type), vector, index);
}

static ir_id load_word(raw_memory *r, raw_place place)
{
    ir_id cell = load_cell(r, place);
    return r->cell == WORD ? cell : component_at(r, cell, place, WORD);
}

static void store_word(raw_memory *r, raw_place place, ir_id value)
{
    value = as_type(&r->b, value, r->word);
    if (r->is_atomic)
        atomic(r, SpvOpAtomicStore, place, value);
    else
        ir_store_with(&r->b, raw_word_pointer(r, place), value, &r->access);
}

/* ---- Scalars */

static bool is_half(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeFloat && ir_width(m, type) == 16;
}

static ir_id refuse_scalar(raw_memory *r, ir_id type)
{
    if (ir_is_pointer(r->m, type))
        no_form(r->m, r->inst, "device addresses", "bind the buffer, and pass an index into it");
    else
        no_form(r->m, r->inst,
                arena_printf(&r->m->arena, "%u-bit numbers of this kind", ir_width(r->m, type)),
                "it has 32-bit integers, and floats of 16 and 32 bits");
    return ir_undef(r->m, type);
}

static ir_id load_scalar(raw_memory *r, raw_place place)
{
    ir_id word = load_word(r, place);
    if (ir_op_of(r->m, place.type) == SpvOpTypeBool)
        return with_constant(&r->b, SpvOpINotEqual, word, 0);
    if (is_half(r->m, place.type))
        return component_at(r, unpack_halves(&r->b, word), place, 2);
    return ir_width(r->m, place.type) == 32 ? as_type(&r->b, word, place.type) : refuse_scalar(r, place.type);
}

/* Another invocation may store the word's other half, so only atomics can change this one. */
static void store_half(raw_memory *r, raw_place place, ir_id value)
{
    ir_builder *b = &r->b;
    ir_id pair = ir_type_vector(r->m, place.type, 2);
    ir_id both = pack_halves(b, ir_construct(b, pair, WORDS(value, value)));
    ir_id is_high = with_constant(b, SpvOpBitwiseAnd, offset_in(r, place, 2), 1);
    ir_id shift = with_constant(b, SpvOpIMul, is_high, 16);
    ir_id mask = binary(b, SpvOpShiftLeftLogical, ir_const_u32(r->m, 0xFFFF), shift);
    ir_id others = IR_EMIT(b, SpvOpNot, ir_type_u32(r->m), mask);
    atomic(r, SpvOpAtomicAnd, place, as_type(b, others, r->word));
    atomic(r, SpvOpAtomicOr, place, as_type(b, binary(b, SpvOpBitwiseAnd, both, mask), r->word));
}

static void store_scalar(raw_memory *r, raw_place place, ir_id value)
{
    if (ir_op_of(r->m, place.type) == SpvOpTypeBool) {
        ir_id one = ir_const_u32(r->m, 1);
        store_word(r, place, choose(&r->b, value, one, ir_const_u32(r->m, 0)));
    } else if (is_half(r->m, place.type)) {
        store_half(r, place, value);
    } else {
        store_word(r, place, ir_width(r->m, place.type) == 32 ? value : refuse_scalar(r, place.type));
    }
}

/* ---- Composites */

/* A row-major matrix is stored as its transpose is by columns. */
static bool as_transposed(const raw_memory *r, raw_place *place)
{
    ir_module *m = r->m;
    if (ir_op_of(m, place->type) != SpvOpTypeMatrix || !place->is_row_major)
        return false;
    ir_id column = ir_member_type(m, place->type, 0);
    ir_id row = ir_type_vector(m, ir_scalar_type(m, column), ir_member_count(m, place->type));
    place->type = ir_intern(m, SpvOpTypeMatrix, 0, WORDS(row, ir_component_count(m, column)));
    place->is_row_major = false;
    return true;
}

static bool is_within_one_cell(const raw_memory *r, raw_place place)
{
    return ir_op_of(r->m, place.type) == SpvOpTypeVector && ir_width(r->m, place.type) == 32 &&
           !place.component_stride && is_known_within(place, r->cell) &&
           place.offset % r->cell + WORD * ir_component_count(r->m, place.type) <= r->cell;
}

static ir_id load_from_cell(raw_memory *r, raw_place place)
{
    ir_id cell = load_cell(r, place);
    uint32_t first = place.offset % r->cell / WORD, count = ir_component_count(r->m, place.type);
    if (count < r->cell / WORD)
        cell = ir_emit(&r->b, SpvOpVectorShuffle, shaped_like(r->m, place.type, r->word),
                       (const uint32_t[]){cell, cell, first, first + 1, first + 2}, 2 + count);
    return as_type(&r->b, cell, place.type);
}

/* The loop's local has the array's layout, which Vulkan forbids from SPIR-V 1.5. */
static bool needs_loop(const raw_memory *r, ir_id type)
{
    return ir_op_of(r->m, type) == SpvOpTypeArray && count_scalars(r->m, type) > MOST_UNROLLED_SCALARS &&
           r->m->version < SPIRV_VERSION(1, 5);
}

/* Stores `value`, or loads if that is 0. */
static ir_id copy_in_loop(raw_memory *r, raw_place place, ir_id value)
{
    ir_module *m = r->m;
    ir_builder *b = &r->b;
    ir_id local = ir_add_local(m, b->block->function, place.type);
    ir_id length = as_unsigned(b, ir_length_id(ir_def(m, place.type)));
    if (value)
        ir_store(b, local, value);
    ir_loop loop;
    ir_begin_loop(b, &loop, SpvLoopControlMaskNone);
    ir_id i = ir_loop_phi(b, &loop, ir_const_u32(m, 0));
    raw_place element = raw_step(r, place, i);
    ir_id loaded = value ? ir_load(b, ir_access_chain(b, local, &i, 1)) : raw_load(r, element);
    if (value)
        raw_store(r, element, loaded);
    else
        ir_store(b, ir_access_chain(b, local, &i, 1), loaded);
    ir_id next = with_constant(b, SpvOpIAdd, i, 1);
    ir_loop_next(b, i, next);
    ir_end_loop(b, &loop, binary(b, SpvOpULessThan, next, length));
    return value ? 0 : ir_load(b, local);
}

static bool is_composite(const ir_module *m, ir_id type)
{
    return is_aggregate(m, type) || ir_member_count(m, type);
}

ir_id raw_load(raw_memory *r, raw_place place)
{
    ir_id type = place.type;
    if (as_transposed(r, &place))
        return IR_EMIT(&r->b, SpvOpTranspose, type, raw_load(r, place));
    if (is_within_one_cell(r, place))
        return load_from_cell(r, place);
    if (needs_loop(r, type))
        return copy_in_loop(r, place, 0);
    if (!is_composite(r->m, type))
        return load_scalar(r, place);
    u32_vec members = {0};
    for (uint32_t i = 0; i < ir_member_count(r->m, type); i++) {
        ir_id member = raw_load(r, raw_member(r, place, i));
        VEC_PUSH(&r->m->arena, &members, member);
    }
    return ir_construct(&r->b, type, members.items, members.count);
}

static bool fills_a_word_of_halves(const raw_memory *r, raw_place vector, uint32_t first)
{
    return ir_op_of(r->m, vector.type) == SpvOpTypeVector &&
           is_half(r->m, ir_scalar_type(r->m, vector.type)) && raw_stride(r, vector) == 2 &&
           first + 1 < ir_component_count(r->m, vector.type) && is_known_within(vector, WORD) &&
           (vector.offset + 2 * first) % WORD == 0;
}

void raw_store(raw_memory *r, raw_place place, ir_id value)
{
    ir_module *m = r->m;
    if (as_transposed(r, &place))
        value = IR_EMIT(&r->b, SpvOpTranspose, place.type, value);
    if (needs_loop(r, place.type)) {
        copy_in_loop(r, place, value);
        return;
    }
    if (!is_composite(m, place.type))
        store_scalar(r, place, value);
    for (uint32_t i = 0; i < ir_member_count(m, place.type); i++) {
        raw_place member = raw_member(r, place, i);
        if (fills_a_word_of_halves(r, place, i)) {
            ir_id pair =
                IR_EMIT(&r->b, SpvOpVectorShuffle, ir_type_vector(m, member.type, 2), value, value, i, i + 1);
            store_word(r, member, pack_halves(&r->b, pair));
            i++;
        } else {
            raw_store(r, member, ir_extract(&r->b, value, &i, 1));
        }
    }
}
