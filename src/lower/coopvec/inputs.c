/* Converts a multiply's input to its interpretation, in the form that the arithmetic reads. */
#include "lower/coopvec/fp8_pairs.h"
#include "lower/coopvec/kernel.h"
#include "lower/coopvec/multiply.h"
#include "lower/coopvec/numbers.h"

static ir_id input_word(lowering *c, const elements *input, quantity index)
{
    return lv_bitcast(c, c->u32, elements_get(c, input, quantity_divide(c, index, 4)));
}

static ir_id input_value(lowering *c, const multiply *mul, const elements *input, const number_format *format,
                         quantity index)
{
    if (ir_width(c->m, mul->p.x.type) == 16)
        return cv_interpret_as_half(c, elements_get(c, input, index), mul->input_is_signed, format);
    if (!format->is_packed)
        return cv_interpret(c, elements_get(c, input, index), mul->input_is_signed, format,
                            mul->p.y.sum_type);
    ir_id word = input_word(c, input, index);
    return cv_integer_field(c, word, quantity_emit(c, view_shift(c, index, 4)), format, mul->p.y.sum_type);
}

static bool is_zero_vector(lowering *c, ir_id vector)
{
    ir_id component = lv_is_vector(c->m, vector) ? lv_splat_value(c, vector) : 0;
    uint64_t bits;
    return component && ir_const_value(c->m, component, &bits) && !bits;
}

/* Then none of the values is negative. That says nothing of bytes that are packed in them. */
static bool follows_relu(lowering *c, const multiply *mul)
{
    const ir_inst *def = ir_def(c->m, mul->input);
    bool is_max = ir_is_glsl(c->m, def, GLSLstd450SMax) || ir_is_glsl(c->m, def, GLSLstd450FMax) ||
                  ir_is_glsl(c->m, def, GLSLstd450NMax);
    return is_max && !mul->p.packed_input->is_packed &&
           (is_zero_vector(c, ir_ext_argument(def)) || is_zero_vector(c, ir_ext_second_argument(def)));
}

/* These three give the `count` inputs from `first` on in one word, with zeros after them. */

/* A GPU meets the upper limit in the ReLU's own instruction. AMD's compiler would split that instruction
 * again to join it to a shift of 16 or 24, so the word is shifted instead, a byte at a time. */
static ir_id pack_integers_after_relu(lowering *c, const multiply *mul, const elements *input, quantity first,
                                      uint32_t count)
{
    ir_id most = ir_const_u32(c->m, mul->p.packed_input->is_signed ? INT8_MAX : UINT8_MAX), word = 0;
    for (uint32_t i = count; i--;) {
        ir_id value = lv_to_u32(c, elements_get(c, input, quantity_plus(first, i)), true);
        value = LV_GLSL(c, GLSLstd450SMin, c->u32, value, most);
        word = word ? lv_binary(c, SpvOpBitwiseOr, c->u32, lv_with(c, SpvOpShiftLeftLogical, word, 8), value)
                    : value;
    }
    return word;
}

static ir_id pack_converted(lowering *c, const multiply *mul, const elements *input, quantity first,
                            uint32_t count)
{
    bool may_be_negative = mul->p.packed_input->is_signed && !follows_relu(c, mul);
    ir_id word = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_id value = input_value(c, mul, input, mul->p.packed_input, quantity_plus(first, i));
        if (may_be_negative)
            value = lv_with(c, SpvOpBitwiseAnd, value, 0xff);
        word = i ? lv_binary(c, SpvOpBitwiseOr, c->u32, word, lv_with(c, SpvOpShiftLeftLogical, value, 8 * i))
                 : value;
    }
    return word;
}

static ir_id packed_inputs(lowering *c, const multiply *mul, const elements *input, quantity first,
                           uint32_t count)
{
    if (mul->p.packed_input->is_packed && count == 4)
        return input_word(c, input, first);
    if (ir_width(c->m, input->type) == 8 && mul->input_is_signed == mul->p.packed_input->is_signed) {
        ir_id bytes[4] = {0}, word = 0;
        for (uint32_t i = 0; i < count; i++)
            bytes[i] = elements_get(c, input, quantity_plus(first, i));
        lv_pack(c, bytes, count, &word);
        return word;
    }
    if (ir_op_of(c->m, input->type) == SpvOpTypeInt && follows_relu(c, mul))
        return pack_integers_after_relu(c, mul, input, first, count);
    return pack_converted(c, mul, input, first, count);
}

/* A long input that needs no rounding is read where it lies, unless the result could overwrite it there. */
static bool can_read_in_place(const lowering *c, const multiply *mul, const elements *input)
{
    const number_format *format = number_format_of(mul->input_formats.values[0]);
    return input->pointer && mul->input_formats.count == 1 && mul->has_float_result && format->is_float &&
           lv_is_ieee_float(c->m, input->type, 8 * format->size) && format->size > 1 &&
           !has_result_in_memory(c, mul);
}

static bool is_interpreted_as(const multiply *mul, uint32_t format)
{
    return mul->input_formats.count == 1 && mul->input_formats.values[0] == format;
}

/* Rounding to E4M3 in pairs of f16 takes a GPU two thirds of the instructions, but a CPU far longer. So it is
 * done only where the multiply already relies on the device's f16, for its sums or for rounding them. */
static bool rounds_in_pairs(lowering *c, const multiply *mul, const elements *input)
{
    return is_interpreted_as(mul, SPVL_MATRIX_E4M3) && mul->p.input_style == SPAN_STRAIGHT &&
           lv_is_ieee_float(c->m, input->type, 16) && ir_width(c->m, c->inst->type) == 16 &&
           (mul->p.arithmetic == &halves_arithmetic || cv_enable_device_rounding(c));
}

/* A driver keeps f16 inputs packed beside f32 sums, but not if they are widened before a rolled loop fetches
 * them. */
static bool keeps_halves(lowering *c, const multiply *mul, const elements *input)
{
    if (mul->p.arithmetic == &halves_arithmetic)
        return true;
    bool is_unchanged = is_interpreted_as(mul, SPVL_MATRIX_F16) && lv_is_ieee_float(c->m, input->type, 16);
    return mul->p.column_style == SPAN_ROLLED && (is_unchanged || rounds_in_pairs(c, mul, input));
}

static void round_pairs_to_e4m3(lowering *c, const product *p, const elements *input)
{
    const elements *x = &p->x;
    uint32_t length = x->length.constant, count = (length + 1) / 2;
    ir_id *pairs = ARENA_ARRAY(&c->scratch, ir_id, count);
    for (span s = span_over(x->length, 2, SPAN_STRAIGHT); span_next(c, &s);) {
        ir_id halves[2];
        elements_get_block(c, input, &s, halves);
        if (s.count == 1)
            halves[1] = halves[0];
        pairs[s.at.constant / 2] = lv_gather(c, halves, 2);
    }
    cv_round_inputs_to_e4m3(c, pairs, count, p->is_x_doubled ? E4M3_INPUT_DOUBLINGS : 0);
    for (uint32_t i = 0; i < length; i++) {
        ir_id half = lv_extract(c, pairs[i / 2], i % 2);
        elements_set(c, x, quantity_fixed(i), x->type == c->f32 ? lv_to_f32(c, half) : half);
    }
}

static void convert_to(lowering *c, const multiply *mul, const elements *input, const number_format *format,
                       span_style style)
{
    const product *p = &mul->p;
    if (p->packed_input) {
        for (span s = span_over(p->columns, 4, style); span_next(c, &s);) {
            ir_id word = packed_inputs(c, mul, input, s.at, s.count);
            elements_set(c, &p->x, quantity_divide(c, s.at, 4), word);
        }
    } else if (rounds_in_pairs(c, mul, input)) {
        round_pairs_to_e4m3(c, p, input);
    } else {
        for (span s = span_over(p->columns, 1, style); span_next(c, &s);)
            elements_set(c, &p->x, s.at, input_value(c, mul, input, format, s.at));
    }
}

void cv_convert_input(lowering *c, multiply *mul)
{
    product *p = &mul->p;
    span_style style = mul->input_formats.count > 1 ? SPAN_LOOP : p->input_style;
    elements input = elements_of(c, mul->input, style != SPAN_STRAIGHT);
    if (c->coopvec->accumulates) /* Then an outer product may need this input again, much later. */
        input = elements_packed(c, input);
    if (can_read_in_place(c, mul, &input)) {
        p->x = input;
        return;
    }
    quantity length = p->packed_input ? quantity_fixed((p->columns.constant + 3) / 4) : p->columns;
    ir_id type = keeps_halves(c, mul, &input) ? ir_type_float(c->m, 16) : p->y.sum_type;
    p->x = elements_make(c, type, length, style != SPAN_STRAIGHT || p->column_style == SPAN_LOOP);
    p->is_x_doubled = p->arithmetic == &halves_arithmetic && p->only_format->code == SPVL_MATRIX_E4M3 &&
                      rounds_in_pairs(c, mul, &input);
    while (cases_next(c, &mul->input_formats))
        convert_to(c, mul, &input, number_format_of(mul->input_formats.value), style);
}
