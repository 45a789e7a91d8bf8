#include "repair/pointer_casts/same_layout.h"

#include "analysis/type_facts.h"
#include "transform/casts.h"

static const ir_inst *declared_position(const ir_module *m, ir_id type, uint32_t i)
{
    return ir_op_of(m, type) == SpvOpTypeStruct ? ir_find_member_decoration(m, type, i, SpvDecorationOffset)
                                                : ir_find_decoration(m, type, SpvDecorationArrayStride);
}

/* As declared, or else with no padding. */
static uint64_t offset_of(type_sizes *sizes, ir_id type, uint32_t i)
{
    const ir_inst *declared = declared_position(sizes->m, type, i);
    if (ir_op_of(sizes->m, type) == SpvOpTypeStruct)
        return declared ? declared->ops[declared->count - 1] : offset_of_member(sizes, type, i);
    return (uint64_t)i * (declared ? ir_decoration_value(declared)
                                   : size_of_type(sizes, ir_member_type(sizes->m, type, 0)));
}

static uint32_t matrix_layout(const ir_module *m, ir_id type, uint32_t i)
{
    const ir_inst *stride = ir_find_member_decoration(m, type, i, SpvDecorationMatrixStride);
    return stride ? 2 * stride->ops[stride->count - 1] +
                        !!ir_find_member_decoration(m, type, i, SpvDecorationRowMajor)
                  : 0;
}

static bool member_lies_alike(type_sizes *sizes, ir_id real, ir_id view, uint32_t i)
{
    const ir_module *m = sizes->m;
    bool are_of_one_kind =
        ir_op_of(m, real) == ir_op_of(m, view) || (ir_is_array(m, real) && ir_is_array(m, view));
    /* A type with no layout takes that of its memory. */
    if (are_of_one_kind && (!declared_position(m, real, i) || !declared_position(m, view, i)))
        return true;
    return offset_of(sizes, real, i) == offset_of(sizes, view, i) &&
           matrix_layout(m, real, i) == matrix_layout(m, view, i);
}

bool has_same_layout(type_sizes *sizes, ir_id real, ir_id view)
{
    const ir_module *m = sizes->m;
    if (real == view || (ir_number_bits(m, real) && ir_number_bits(m, real) == ir_number_bits(m, view)))
        return true;
    uint32_t real_count = ir_member_count(m, real), count = ir_member_count(m, view);
    bool has_struct = ir_op_of(m, real) == SpvOpTypeStruct || ir_op_of(m, view) == SpvOpTypeStruct;
    bool counts_agree = has_struct || !ir_is_array(m, view) ? count && count == real_count
                                                            : !real_count || count <= real_count;
    if (!counts_agree || !ir_member_type(m, real, 0) ||
        (ir_op_of(m, real) == SpvOpTypeMatrix) != (ir_op_of(m, view) == SpvOpTypeMatrix))
        return false;
    for (uint32_t i = has_struct ? 0 : 1; i < (has_struct ? count : 2); i++)
        if (!member_lies_alike(sizes, real, view, i) ||
            !has_same_layout(sizes, ir_member_type(m, real, i), ir_member_type(m, view, i)))
            return false;
    return true;
}

bool find_first_member(type_sizes *sizes, ir_id type, uint32_t *index)
{
    for (*index = 0; ir_op_of(sizes->m, type) == SpvOpTypeStruct && *index < ir_member_count(sizes->m, type);
         ++*index)
        if (!offset_of(sizes, type, *index))
            return true;
    return !*index && ir_member_type(sizes->m, type, 0);
}

ir_id reinterpret(ir_builder *b, ir_id value, ir_id type)
{
    ir_module *m = b->m;
    ir_id own = ir_type_of(m, value);
    if (own == type)
        return value;
    if (ir_number_bits(m, own) && ir_number_bits(m, type))
        return cast_bits(b, type, value);
    uint32_t count = ir_member_count(m, type);
    if (!count || count != ir_member_count(m, own) || count_scalars(m, type) > UINT16_MAX)
        return 0;
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        if (!(members[i] = reinterpret(b, ir_extract(b, value, &i, 1), ir_member_type(m, type, i))))
            return 0;
    return ir_construct(b, type, members, count);
}
