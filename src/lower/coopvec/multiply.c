/* OpCooperativeVectorMatrixMulNV and MulAddNV: reads the operands, converts the input, and calls product.c.
 *
 * Each interpretation has a stage of its own, so where they are specialized the copies of code add up and do
 * not multiply. Sums are f32 or f16 for a float result, and wrapping u32 for an integer one. */
#include "lower/coopvec/kernel.h"
#include "lower/coopvec/numbers.h"
#include "lower/coopvec/steps.h"

/* Operands. */
enum { INPUT, INPUT_INTERPRETATION, MATRIX_INTERPRETATION = 4, BIAS_INTERPRETATION = 7 };

typedef struct {
    product p;
    ir_id input, sum_type;
    quantity input_length;
    bool has_float_result, has_bias, input_is_signed, input_is_words;
    cases input_formats, matrix_formats, bias_formats;
} multiply;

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
    mul->sum_type = mul->has_float_result ? c->f32 : c->u32;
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

static bool are_small_floats(const cases *formats)
{
    for (uint32_t i = 0; i < formats->count; i++) {
        const number_format *format = number_format_of(formats->values[i]);
        if (!format->is_float || format->size > 2)
            return false;
    }
    return true;
}

/* Beside E4M3 weights, only E4M3 inputs leave room in f16 for the scale of half_sums.c. */
static bool can_sum_in_f16(const lowering *c, const multiply *mul)
{
    return ir_width(c->m, c->inst->type) == 16 && mul->matrix_formats.count == 1 &&
           are_small_floats(&mul->matrix_formats) && are_small_floats(&mul->input_formats) &&
           (mul->matrix_formats.values[0] != SPVL_MATRIX_E4M3 ||
            mul->input_formats.values[0] == SPVL_MATRIX_E4M3);
}

static void choose_arithmetic(lowering *c, multiply *mul)
{
    mul->p.arithmetic =
        c->coopvec->sums_in_f16 && can_sum_in_f16(c, mul) ? &halves_arithmetic : &wide_arithmetic;
    choose_dot_products(c, mul);
}

static ir_id input_word(lowering *c, const elements *input, quantity index)
{
    return lv_bitcast(c, c->u32, elements_get(c, input, quantity_divide(c, index, 4)));
}

static ir_id input_value(lowering *c, const multiply *mul, const elements *input, const number_format *format,
                         quantity index)
{
    if (mul->p.arithmetic == &halves_arithmetic)
        return cv_interpret_as_half(c, elements_get(c, input, index), mul->input_is_signed, format);
    if (!format->is_packed)
        return cv_interpret(c, elements_get(c, input, index), mul->input_is_signed, format, mul->sum_type);
    ir_id word = input_word(c, input, index);
    return cv_integer_field(c, word, quantity_emit(c, view_shift(c, index, 4)), format, mul->sum_type);
}

/* The `count` inputs from `first` on in one word, with zeros after them. */
static ir_id packed_inputs(lowering *c, const multiply *mul, const elements *input, quantity first,
                           uint32_t count)
{
    if (mul->p.packed_input->is_packed && count == 4)
        return input_word(c, input, first);
    ir_id word = 0;
    if (ir_width(c->m, input->type) == 8 && mul->input_is_signed == mul->p.packed_input->is_signed) {
        ir_id bytes[4] = {0};
        for (uint32_t i = 0; i < count; i++)
            bytes[i] = elements_get(c, input, quantity_plus(first, i));
        lv_pack(c, bytes, count, &word);
        return word;
    }
    for (uint32_t i = 0; i < count; i++) {
        ir_id value = input_value(c, mul, input, mul->p.packed_input, quantity_plus(first, i));
        value = lv_with(c, SpvOpBitwiseAnd, value, 0xff);
        word = i ? lv_binary(c, SpvOpBitwiseOr, c->u32, word, lv_with(c, SpvOpShiftLeftLogical, value, 8 * i))
                 : value;
    }
    return word;
}

static bool has_result_in_memory(const lowering *c, const multiply *mul)
{
    return mul->matrix_formats.count > 1 || mul->p.w.by_columns.count > 1 ||
           span_style_of(c->m, c->inst->type) != SPAN_STRAIGHT;
}

/* A long input that needs no rounding is read where it lies, unless the result could overwrite it there. */
static bool can_read_in_place(const lowering *c, const multiply *mul, const elements *input)
{
    const number_format *format = number_format_of(mul->input_formats.values[0]);
    return input->pointer && mul->input_formats.count == 1 && mul->has_float_result && format->is_float &&
           lv_is_ieee_float(c->m, input->type, 8 * format->size) && format->size > 1 &&
           !has_result_in_memory(c, mul);
}

/* An input that is converted takes a whole register for each value. By columns each has a load of its own, so
 * that long straight code would be slow to compile. */
static span_style input_style(const lowering *c, const multiply *mul)
{
    bool stays_packed = mul->input_formats.values[0] == SPVL_MATRIX_F16 && !mul->p.w.by_columns.values[0];
    ir_id scalar = stays_packed ? ir_scalar_type(c->m, ir_type_of(c->m, mul->input)) : c->u32;
    return span_style_for(c->m, scalar, mul->p.columns);
}

static void convert_input(lowering *c, multiply *mul)
{
    product *p = &mul->p;
    span_style style = mul->input_formats.count > 1 ? SPAN_LOOP : input_style(c, mul);
    elements input = elements_of(c, mul->input, style != SPAN_STRAIGHT);
    if (c->coopvec->accumulates) /* Then an outer product may need this input again, much later. */
        input = elements_packed(c, input);
    ir_id type = p->arithmetic == &halves_arithmetic ? ir_type_float(c->m, 16) : mul->sum_type;
    if (can_read_in_place(c, mul, &input)) {
        p->x = input;
        p->x.type = type;
        return;
    }
    quantity length = p->packed_input ? quantity_fixed((p->columns.constant + 3) / 4) : p->columns;
    p->x = elements_make(c, type, length, style != SPAN_STRAIGHT || p->column_style != SPAN_STRAIGHT);
    while (cases_next(c, &mul->input_formats)) {
        const number_format *format = number_format_of(mul->input_formats.value);
        for (span s = span_over(p->columns, p->packed_input ? 4 : 1, style); span_next(c, &s);) {
            if (p->packed_input) {
                ir_id word = packed_inputs(c, mul, &input, s.at, s.count);
                elements_set(c, &p->x, quantity_divide(c, s.at, 4), word);
            } else {
                elements_set(c, &p->x, s.at, input_value(c, mul, &input, format, s.at));
            }
        }
    }
}

static void multiply_by_matrix(lowering *c, multiply *mul)
{
    product *p = &mul->p;
    p->y.sum_type = mul->sum_type;
    p->y.is_result_used = ir_first_use(c->m, c->inst->id);
    p->y.result = elements_of_result(c, has_result_in_memory(c, mul));
    outputs_prepare_bias(c, &p->y, mul->bias_formats);
    while (cases_next(c, &mul->matrix_formats))
        for (cases orientation = p->w.by_columns; cases_next(c, &orientation);)
            product_emit(c, p, number_format_of(mul->matrix_formats.value), orientation.value);
    elements_finish(c, &p->y.result);
}

bool cv_lower_multiply(lowering *c)
{
    multiply mul = {0};
    if (!read_operands(c, &mul) || !outputs_take_store(c, &mul.p.y))
        return false;
    view_mark_constant(&mul.p.w.memory);
    view_mark_constant(&mul.p.y.bias);
    choose_arithmetic(c, &mul);
    product_plan(&mul.p, &mul.matrix_formats, input_style(c, &mul));
    convert_input(c, &mul);
    multiply_by_matrix(c, &mul);
    return true;
}
