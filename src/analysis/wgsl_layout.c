#include "analysis/wgsl_layout.h"

#include "support/bits.h"

enum { UNIFORM_ALIGNMENT = 16 };

/* A matrix's stride and order are decorations of the member that holds it. */
static bool has_own_matrix_layout(wgsl_layouts *known, ir_id type, uint32_t member)
{
    const ir_module *m = known->m;
    ir_id matrix = ir_without_arrays(m, ir_member_type(m, type, member));
    if (ir_op_of(m, matrix) != SpvOpTypeMatrix)
        return false;
    uint32_t stride = 0;
    ir_member_decoration_literal(m, type, member, SpvDecorationMatrixStride, &stride);
    return stride != wgsl_layout_of(known, matrix).alignment ||
           ir_find_member_decoration(m, type, member, SpvDecorationRowMajor);
}

static wgsl_layout of_struct(wgsl_layouts *known, const ir_inst *type)
{
    const ir_module *m = known->m;
    wgsl_layout whole = {0, 1, type->count > 0, true};
    uint64_t next_in_uniform = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        wgsl_layout member = wgsl_layout_of(known, type->ops[i]);
        uint64_t offset = round_up(whole.size, member.alignment);
        uint32_t declared = UINT32_MAX;
        ir_member_decoration_literal(m, type->id, i, SpvDecorationOffset, &declared);
        whole.suits_storage &=
            member.suits_storage && declared == offset && !has_own_matrix_layout(known, type->id, i);
        whole.suits_uniform &= member.suits_uniform && offset >= next_in_uniform;
        if (ir_op_of(m, type->ops[i]) == SpvOpTypeStruct || ir_is_array(m, type->ops[i])) {
            whole.suits_uniform &= offset % UNIFORM_ALIGNMENT == 0;
            next_in_uniform = offset + round_up(member.size, UNIFORM_ALIGNMENT);
        }
        whole.size = offset + member.size;
        whole.alignment = member.alignment > whole.alignment ? member.alignment : whole.alignment;
    }
    whole.size = round_up(whole.size, whole.alignment);
    whole.suits_uniform &= whole.suits_storage;
    return whole;
}

static wgsl_layout of_array(wgsl_layouts *known, const ir_inst *type)
{
    wgsl_layout layout = wgsl_layout_of(known, ir_element_type(type));
    uint64_t stride = round_up(layout.size, layout.alignment);
    uint32_t declared = 0, count = ir_member_count(known->m, type->id);
    ir_decoration_literal(known->m, type->id, SpvDecorationArrayStride, &declared);
    layout.size = stride * (count ? count : 1);
    layout.suits_storage &= declared == stride;
    layout.suits_uniform &= layout.suits_storage && stride % UNIFORM_ALIGNMENT == 0;
    return layout;
}

wgsl_layout wgsl_layout_of(wgsl_layouts *known, ir_id type)
{
    const ir_module *m = known->m;
    const ir_inst *def = ir_def(m, type);
    if (ir_is_array(m, type))
        return of_array(known, def);
    if (def->op == SpvOpTypeStruct) {
        if (!map_get(&known->index, type)) {
            wgsl_layout layout = of_struct(known, def);
            VEC_PUSH(known->arena, &known->structs, layout);
            map_put(known->arena, &known->index, type, known->structs.count);
        }
        return known->structs.items[map_get(&known->index, type) - 1];
    }
    if (def->op == SpvOpTypeMatrix) {
        /* WGSL packs the columns of a two-row matrix, which the uniform buffers under it cannot. */
        wgsl_layout column = wgsl_layout_of(known, ir_element_type(def));
        column.size = (uint64_t)column.alignment * ir_literal_length(def);
        column.suits_uniform &= column.alignment % UNIFORM_ALIGNMENT == 0;
        return column;
    }
    uint32_t bytes = ir_width(m, type) / 8, count = ir_component_count(m, type);
    if (!bytes || !count)
        return (wgsl_layout){0, 1, false, false};
    return (wgsl_layout){(uint64_t)bytes * count, bytes * (count == 3 ? 4 : count), true, true};
}
