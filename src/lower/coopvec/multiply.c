/* OpCooperativeVectorMatrixMulNV and MulAddNV: reads the operands, and calls inputs.c and product.c.
 *
 * Each interpretation has a stage of its own, so where they are specialized the copies of code add up and do
 * not multiply. Sums are f32 or f16 for a float result, and wrapping u32 for an integer one. */
#include "lower/coopvec/multiply.h"

#include "lower/coopvec/kernel.h"
#include "lower/coopvec/steps.h"

/* Operands. */
enum { INPUT, INPUT_INTERPRETATION, MATRIX_INTERPRETATION = 4, BIAS_INTERPRETATION = 7 };

static bool accepts_bias(const void *context, const number_format *format)
{
    const multiply *mul = context;
    return format->size <= 4 && !format->is_packed && (mul->has_float_result || !format->is_float);
}

static bool accepts_matrix(const void *context, const number_format *format)
{
    const multiply *mul = context;
    return accepts_bias(mul, format) && (!mul->has_float_result || format->is_float || format->size == 1);
}

static bool accepts_input(const void *context, const number_format *format)
{
    const multiply *mul = context;
    return format->is_packed ? mul->input_is_words : accepts_bias(mul, format);
}

static bool check_vectors(lowering *c, multiply *mul)
{
    ir_module *m = c->m;
    if (!lv_is_vector(m, mul->input) || !lv_is_vector_type(m, c->inst->type))
        return LV_REFUSE(c, "the input and the result must be cooperative vectors");
    ir_id result = ir_scalar_type(m, c->inst->type);
    mul->has_float_result = lv_is_ieee_float(m, result, 16) || lv_is_ieee_float(m, result, 32);
    if (!mul->has_float_result && (ir_op_of(m, result) != SpvOpTypeInt || ir_width(m, result) != 32))
        return LV_REFUSE(c, "the result's components must be f16, f32 or 32-bit integers");
    ir_id input = ir_scalar_type(m, ir_type_of(m, mul->input));
    if (ir_width(m, input) == 0 || ir_width(m, input) > 32)
        return LV_REFUSE(c, "the input's components must be numbers of at most 32 bits");
    mul->input_is_words = ir_op_of(m, input) == SpvOpTypeInt && ir_width(m, input) == 32;
    mul->p.y.sum_type = mul->has_float_result ? c->f32 : c->u32;
    return true;
}

static bool fits_input(const multiply *mul, const number_format *format)
{
    quantity length = mul->input_length;
    quantity columns = mul->p.columns;
    if (length.id || columns.id)
        return true;
    return format->is_packed ? columns.constant <= 4 * length.constant : columns.constant == length.constant;
}

static bool read_sizes(lowering *c, multiply *mul, ir_id m_operand, ir_id k_operand)
{
    if (!cv_check_constant_operand(c, m_operand, "M") || !cv_check_constant_operand(c, k_operand, "K"))
        return false;
    product *p = &mul->p;
    quantity rows = quantity_of(c->m, m_operand);
    p->rows = quantity_length(c->m, c->inst->type);
    if (!rows.id && !p->rows.id && rows.constant != p->rows.constant)
        return LV_REFUSE(c, "M is %u, but the result has %u components", rows.constant, p->rows.constant);
    p->columns = quantity_of(c->m, k_operand);
    if (!p->columns.id && (p->columns.constant == 0 || p->columns.constant > 4 * MAX_VECTOR_LENGTH))
        return LV_REFUSE(c, "K is %u, but must be from 1 to %d", p->columns.constant, 4 * MAX_VECTOR_LENGTH);

    mul->input_length = quantity_length(c->m, ir_type_of(c->m, mul->input));
    cases *formats = &mul->input_formats;
    uint32_t kept = 0;
    bool may_be_packed = false;
    for (uint32_t i = 0; i < formats->count; i++) {
        const number_format *format = number_format_of(formats->values[i]);
        may_be_packed |= format->is_packed;
        if (fits_input(mul, format))
            formats->values[kept++] = format->code;
    }
    formats->count = kept;
    if (!kept)
        return LV_REFUSE(c, "K is %u, but the input holds %u values", p->columns.constant,
                         mul->input_length.constant * (may_be_packed ? 4 : 1));
    if (!may_be_packed && p->columns.id)
        p->columns = mul->input_length;
    return true;
}

static bool read_formats(lowering *c, multiply *mul)
{
    const uint32_t *ops = c->inst->ops;
    const char *integer = "an integer of at most 32 bits, as the result is one";
    const char *number = mul->has_float_result ? "a number of at most 32 bits, not packed" : integer;
    const char *input = mul->has_float_result ? "a number of at most 32 bits, or packed in 32-bit integers"
                                              : "an integer of at most 32 bits, or packed in 32-bit integers";
    return cv_format_cases(c, ops[INPUT_INTERPRETATION], accepts_input, mul, "InputInterpretation", input,
                           &mul->input_formats) &&
           cv_format_cases(c, ops[MATRIX_INTERPRETATION], accepts_matrix, mul, "MatrixInterpretation",
                           mul->has_float_result ? "f16, f32, e4m3, e5m2, s8 or u8" : integer,
                           &mul->matrix_formats) &&
           (!mul->has_bias || cv_format_cases(c, ops[BIAS_INTERPRETATION], accepts_bias, mul,
                                              "BiasInterpretation", number, &mul->bias_formats));
}

static bool read_operands(lowering *c, multiply *mul)
{
    const ir_inst *inst = c->inst;
    mul->input = inst->ops[INPUT];
    mul->has_bias = inst->op == SpvOpCooperativeVectorMatrixMulAddNV;
    uint32_t at = mul->has_bias ? 8 : 5; /* M, K, MemoryLayout, Transpose, MatrixStride and the operands. */
    mul->input_is_signed = ir_word(inst, at + 5) & SpvCooperativeMatrixOperandsMatrixBSignedComponentsKHRMask;
    matrix *w = &mul->p.w;
    if (!check_vectors(c, mul) || !read_formats(c, mul) ||
        !read_sizes(c, mul, inst->ops[at], inst->ops[at + 1]) ||
        !matrix_open(c, 2, inst->ops[at + 2], inst->ops[at + 3], ir_word(inst, at + 4), w) ||
        (mul->has_bias && !view_open(c, 5, &mul->p.y.bias)))
        return false;
    if (mul->has_bias && mul->p.y.bias.storage == SpvStorageClassWorkgroup)
        return LV_REFUSE(c, "a bias must be in a storage buffer, not in Workgroup memory");
    if (mul->matrix_formats.count == 1 && number_is_fp8(number_format_of(mul->matrix_formats.values[0])) &&
        !w->layout.id && !layout_is_optimal(w->layout.constant)) {
        LV_REFUSE(c, "Vulkan allows an FP8 matrix only in an optimal layout");
        return diag_hint(c->m->diag, "convert the matrix with spv-coopvec-matrix, and name that layout");
    }
    return true;
}

static const number_format *only_8_bit_integer(const cases *formats)
{
    const number_format *format = number_format_of(formats->values[0]);
    return formats->count == 1 && format->size == 1 && !format->is_float ? format : NULL;
}

/* Vulkan 1.3 has these everywhere, but an application must enable them, and they are not always faster. */
static void choose_dot_products(lowering *c, multiply *mul)
{
    const SpvCapability packed = SpvCapabilityDotProductInput4x8BitPacked;
    bool is_wanted = target_allows(c->settings, SpvCapabilityDotProduct) ||
                     target_allows(c->settings, packed) || ir_has_capability(c->m, SpvCapabilityDotProduct);
    if (!is_wanted || target_avoids(c->settings, SpvCapabilityDotProduct) ||
        target_avoids(c->settings, packed) || mul->has_float_result || mul->p.columns.id ||
        !only_8_bit_integer(&mul->matrix_formats) || !only_8_bit_integer(&mul->input_formats))
        return;
    mul->p.arithmetic = &bytes_arithmetic;
    mul->p.packed_input = only_8_bit_integer(&mul->input_formats);
    ir_add_capability(c->m, SpvCapabilityDotProduct);
    ir_add_capability(c->m, packed);
}

static bool is_small_float(const number_format *format)
{
    return format->is_float && format->size <= 2;
}

static bool are_small_floats(const cases *formats)
{
    for (uint32_t i = 0; i < formats->count; i++)
        if (!is_small_float(number_format_of(formats->values[i])))
            return false;
    return true;
}

/* Beside E4M3 weights, only E4M3 inputs leave room in f16 for the scale of half_sums.c. */
static bool can_sum_in_f16(const lowering *c, const multiply *mul)
{
    const number_format *format = mul->p.only_format;
    return ir_width(c->m, c->inst->type) == 16 && format && is_small_float(format) &&
           are_small_floats(&mul->input_formats) &&
           (format->code != SPVL_MATRIX_E4M3 || mul->input_formats.values[0] == SPVL_MATRIX_E4M3);
}

static void choose_arithmetic(lowering *c, multiply *mul)
{
    mul->p.arithmetic =
        c->coopvec->sums_in_f16 && can_sum_in_f16(c, mul) ? &halves_arithmetic : &wide_arithmetic;
    choose_dot_products(c, mul);
}

/* An FP8 matrix can only have an optimal layout, so the layout need not be known. */
static const number_format *stored_format(const lowering *c, uint32_t interpretation)
{
    return layout_stored_format(number_format_of(interpretation), c->coopvec->is_format_version_2);
}

static void multiply_by_matrix(lowering *c, multiply *mul)
{
    product *p = &mul->p;
    p->y.is_result_used = ir_first_use(c->m, c->inst->id);
    p->y.result = elements_of_result(c, has_result_in_memory(c, mul));
    outputs_prepare_bias(c, &p->y, mul->bias_formats);
    while (cases_next(c, &mul->matrix_formats))
        for (cases orientation = p->w.by_columns; cases_next(c, &orientation);)
            product_emit(c, p, stored_format(c, mul->matrix_formats.value), orientation.value);
    elements_finish(c, &p->y.result);
}

bool cv_lower_multiply(lowering *c)
{
    multiply mul = {0};
    if (!read_operands(c, &mul) || !outputs_take_store(c, &mul.p.y))
        return false;
    view_mark_constant(&mul.p.w.memory);
    view_mark_constant(&mul.p.y.bias);
    if (mul.matrix_formats.count == 1)
        mul.p.only_format = stored_format(c, mul.matrix_formats.values[0]);
    choose_arithmetic(c, &mul);
    bool is_half_input = mul.input_formats.values[0] == SPVL_MATRIX_F16;
    product_plan(c, &mul.p, is_half_input ? ir_scalar_type(c->m, ir_type_of(c->m, mul.input)) : 0);
    cv_convert_input(c, &mul);
    multiply_by_matrix(c, &mul);
    return true;
}
