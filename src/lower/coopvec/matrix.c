#include "lower/coopvec/matrix.h"

bool cv_check_constant_operand(lowering *c, ir_id operand, const char *role)
{
    const ir_inst *def = ir_def(c->m, operand);
    if (ir_is_constant(def) && ir_op_of(c->m, def->type) == SpvOpTypeInt && ir_width(c->m, def->type) == 32)
        return true;
    return LV_REFUSE(c, "%s must be a 32-bit integer constant", role);
}

bool cv_format_cases(lowering *c, ir_id operand, format_filter *accepts, const void *context,
                     const char *role, const char *accepted, cases *formats)
{
    if (!cv_check_constant_operand(c, operand, role))
        return false;
    quantity code = quantity_of(c->m, operand);
    *formats = (cases){.selector = operand};
    for (uint32_t i = 0; i < NUMBER_FORMAT_COUNT; i++) {
        const number_format *format = number_format_at(i);
        if ((code.id || code.constant == format->code) && accepts(context, format))
            formats->values[formats->count++] = format->code;
    }
    if (formats->count)
        return true;
    if (code.id)
        return LV_REFUSE(c, "no value of %s fits the other operands", role);
    if (!number_format_of(code.constant))
        return LV_REFUSE(c, "%s is %u, which is no component type", role, code.constant);
    return LV_REFUSE(c, "%s is %s, but must be %s", role, number_format_of(code.constant)->name, accepted);
}

static bool read_orientation(lowering *c, ir_id transpose, matrix *w)
{
    uint32_t is_transposed = 0;
    if (transpose && (!ir_is_constant(ir_def(c->m, transpose)) || ir_type_of(c->m, transpose) != c->boolean))
        return LV_REFUSE(c, "Transpose must be a boolean constant");
    bool is_fixed = !transpose || lv_fixed_value(c->m, transpose, &is_transposed);
    bool is_linear = !w->layout.id && !layout_is_optimal(w->layout.constant);
    if (is_linear && is_fixed && is_transposed) {
        LV_REFUSE(c, "Transpose is not allowed with the row-major or column-major layout");
        return diag_hint(c->m->diag, "name the other of the two layouts instead, or use an optimal one");
    }
    if (is_fixed && (is_transposed || !w->layout.id)) {
        w->by_columns.values[0] = is_transposed || w->layout.constant == SPVL_MATRIX_COLUMN_MAJOR;
        w->by_columns.count = 1;
        return true;
    }

    ir_id layout = quantity_emit(c, w->layout);
    ir_id condition =
        lv_binary(c, SpvOpIEqual, c->boolean, layout, ir_const_u32(c->m, SPVL_MATRIX_COLUMN_MAJOR));
    if (!is_fixed)
        condition = lv_binary(c, SpvOpLogicalNotEqual, c->boolean, condition, transpose);
    quantity selector = quantity_select(c, condition, quantity_fixed(1), quantity_fixed(0));
    w->by_columns = (cases){.selector = selector.id, .values = {1, 0}, .count = 2};
    return true;
}

bool matrix_open(lowering *c, uint32_t first, ir_id layout, ir_id transpose, ir_id stride, matrix *w)
{
    *w = (matrix){0};
    if (!cv_check_constant_operand(c, layout, "MemoryLayout") || !view_open(c, first, &w->memory))
        return false;
    if (w->memory.storage == SpvStorageClassWorkgroup)
        return LV_REFUSE(c, "Vulkan wants a matrix in a storage buffer, not in Workgroup memory");
    w->layout = quantity_of(c->m, layout);
    if (w->layout.constant > SPVL_MATRIX_TRAINING_OPTIMAL)
        return LV_REFUSE(c, "MemoryLayout is %u, but layouts are 0 to 3", w->layout.constant);
    if (!w->layout.id && layout_is_optimal(w->layout.constant))
        return read_orientation(c, transpose, w);

    if (!stride && !w->layout.id)
        return LV_REFUSE(c, "a row-major or column-major matrix needs a MatrixStride");
    if (stride && ir_op_of(c->m, ir_type_of(c->m, stride)) != SpvOpTypeInt)
        return LV_REFUSE(c, "MatrixStride must be an integer");
    if (stride)
        w->stride = quantity_of_operand(c, stride);
    return read_orientation(c, transpose, w);
}

matrix_steps matrix_steps_for(lowering *c, const matrix *w, quantity line_bytes)
{
    matrix_steps linear = {true, quantity_times(w->stride, BAND_LINES), w->stride,
                           quantity_fixed(CHUNK_BYTES)};
    if (!w->layout.id && !layout_is_optimal(w->layout.constant))
        return linear;
    quantity chunks = quantity_divide(c, quantity_plus(line_bytes, CHUNK_BYTES - 1), CHUNK_BYTES);
    matrix_steps steps = {false, quantity_times(chunks, TILE_BYTES), quantity_fixed(CHUNK_BYTES),
                          quantity_fixed(TILE_BYTES)};
    if (!w->layout.id)
        return steps;

    ir_id is_tiled = lv_binary(c, SpvOpUGreaterThan, c->boolean, w->layout.id,
                               ir_const_u32(c->m, SPVL_MATRIX_COLUMN_MAJOR));
    steps.band_step = quantity_select(c, is_tiled, steps.band_step, linear.band_step);
    steps.line_step = quantity_select(c, is_tiled, steps.line_step, linear.line_step);
    steps.chunk_step = quantity_select(c, is_tiled, steps.chunk_step, linear.chunk_step);
    return steps;
}

/* index / group * group_step + index % group * step */
static quantity grouped_offset(lowering *c, quantity index, uint32_t group, quantity group_step,
                               quantity step)
{
    quantity whole = quantity_multiply(c, quantity_divide(c, index, group), group_step);
    quantity part = quantity_multiply(c, quantity_remainder(c, index, group), step);
    return quantity_add(c, whole, part);
}

quantity matrix_line_offset(lowering *c, const matrix_steps *steps, quantity line)
{
    if (steps->is_linear)
        return quantity_multiply(c, line, steps->line_step);
    return grouped_offset(c, line, BAND_LINES, steps->band_step, steps->line_step);
}

quantity matrix_byte_offset(lowering *c, const matrix_steps *steps, quantity byte)
{
    return steps->is_linear ? byte
                            : grouped_offset(c, byte, CHUNK_BYTES, steps->chunk_step, quantity_fixed(1));
}
