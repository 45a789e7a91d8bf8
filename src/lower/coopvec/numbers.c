#include "lower/coopvec/numbers.h"

#include "lower/coopvec/fp8_pairs.h"
#include "spv-legalize-matrix.h"

#include <math.h>

enum { F32_INFINITY = 0xff << 23, F32_LEAST_BEYOND_F16 = 0x477ff000 /* 65,520 */ };

static ir_id integer_as(lowering *c, ir_id value, bool is_signed, ir_id sum_type)
{
    return sum_type == c->u32 ? value
                              : lv_unary(c, is_signed ? SpvOpConvertSToF : SpvOpConvertUToF, c->f32, value);
}

ir_id cv_integer_field(lowering *c, ir_id word, ir_id first, const number_format *format, ir_id sum_type)
{
    if (format->size < 4)
        word = IR_EMIT(&c->b, format->is_signed ? SpvOpBitFieldSExtract : SpvOpBitFieldUExtract, c->u32, word,
                       first, ir_const_u32(c->m, 8U * format->size));
    return integer_as(c, word, format->is_signed, sum_type);
}

static ir_id unpack_halves(lowering *c, ir_id word)
{
    return LV_GLSL(c, GLSLstd450UnpackHalf2x16, ir_type_vector(c->m, c->f32, 2), word);
}

ir_id cv_decode_pairs(lowering *c, const ir_id *pairs)
{
    ir_id even = unpack_halves(c, pairs[0]);
    ir_id odd = unpack_halves(c, pairs[1]);
    return IR_EMIT(&c->b, SpvOpVectorShuffle, ir_type_vector(c->m, c->f32, 4), even, odd, 0, 2, 1, 3);
}

ir_id cv_decode_scale(lowering *c, const number_format *format, ir_id value)
{
    if (format->code != SPVL_MATRIX_E4M3)
        return value;
    return lv_binary(c, SpvOpFMul, c->f32, value, ir_const_f32(c->m, 256));
}

ir_id cv_decode(lowering *c, const number_format *format, const ir_id *words, uint32_t group, uint32_t count,
                ir_id sum_type)
{
    words += (size_t)group * format->size;
    if (number_is_fp8(format)) {
        ir_id pairs[4] = {0};
        cv_widen_fp8(c, format, (word_span){words, 1}, false, pairs);
        return cv_decode_pairs(c, pairs);
    }
    if (format->code == SPVL_MATRIX_F16) {
        ir_id type = ir_type_vector(c->m, c->f32, 4);
        ir_id low = unpack_halves(c, words[0]);
        return lv_binary(c, SpvOpCompositeConstruct, type, low, count > 2 ? unpack_halves(c, words[1]) : low);
    }
    ir_id numbers[4];
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t byte = i * format->size;
        if (i > 0 && i >= count)
            numbers[i] = numbers[0];
        else if (format->is_float)
            numbers[i] = lv_bitcast(c, c->f32, words[i]);
        else
            numbers[i] =
                cv_integer_field(c, words[byte / 4], ir_const_u32(c->m, byte % 4 * 8), format, sum_type);
    }
    return lv_gather(c, numbers, 4);
}

static ir_id clamp_float(lowering *c, ir_id value, float least, float most)
{
    ir_id low = ir_const_f32(c->m, least);
    return LV_GLSL(c, GLSLstd450FClamp, c->f32, value, low, ir_const_f32(c->m, most));
}

static ir_id magnitude_bits(lowering *c, ir_id value)
{
    return lv_with(c, SpvOpBitwiseAnd, lv_bitcast(c, c->u32, value), INT32_MAX);
}

/* By its bits: a device without float controls may assume that OpIsNan is false. */
static ir_id is_nan(lowering *c, ir_id magnitude)
{
    return lv_binary(c, SpvOpSGreaterThan, c->boolean, magnitude, ir_const_u32(c->m, F32_INFINITY));
}

static ir_id unless_nan(lowering *c, ir_id tested, ir_id usual, ir_id for_nan)
{
    return IR_EMIT(&c->b, SpvOpSelect, c->f32, is_nan(c, magnitude_bits(c, tested)), for_nan, usual);
}

static float largest_of(const number_format *format)
{
    uint32_t one = 1U << format->fraction_bits;
    int exponent = (int)(format->largest / one) - format->bias - format->fraction_bits;
    return ldexpf((float)(one + format->largest % one), exponent);
}

/* RoundEven(value / step) * step, where the step is the format's at that magnitude. Scaling by a power of two
 * is exact, so no rounding mode or reassociation can change the result, as it could with a float cast. */
static ir_id round_to_step(lowering *c, ir_id value, const number_format *format)
{
    ir_id exponent = lv_with(c, SpvOpBitwiseAnd, lv_bitcast(c, c->u32, value), 0xffU << 23);
    exponent = LV_GLSL(c, GLSLstd450UMax, c->u32, exponent, ir_const_u32(c->m, (128U - format->bias) << 23));
    ir_id step = lv_with(c, SpvOpISub, exponent, (uint32_t)format->fraction_bits << 23);
    ir_id inverse = lv_binary(c, SpvOpISub, c->u32, ir_const_u32(c->m, 254U << 23), step);
    ir_id steps = lv_binary(c, SpvOpFMul, c->f32, value, lv_bitcast(c, c->f32, inverse));
    steps = LV_GLSL(c, GLSLstd450RoundEven, c->f32, steps);
    return lv_binary(c, SpvOpFMul, c->f32, steps, lv_bitcast(c, c->f32, step));
}

/* FP8 saturates, and f16 overflows to infinity. */
static ir_id round_float(lowering *c, ir_id value, const number_format *format)
{
    float largest = largest_of(format);
    if (number_is_fp8(format))
        return unless_nan(c, value, round_to_step(c, clamp_float(c, value, -largest, largest), format),
                          value);
    ir_id rounded = round_to_step(c, value, format);
    ir_id magnitude = magnitude_bits(c, value);
    ir_id overflows =
        lv_binary(c, SpvOpUGreaterThanEqual, c->boolean, magnitude, ir_const_u32(c->m, F32_LEAST_BEYOND_F16));
    ir_id sign = lv_with(c, SpvOpBitwiseAnd, lv_bitcast(c, c->u32, value), 1U << 31);
    ir_id infinity_or_nan = LV_GLSL(c, GLSLstd450UMax, c->u32, magnitude, ir_const_u32(c->m, F32_INFINITY));
    ir_id beyond = lv_bitcast(c, c->f32, lv_binary(c, SpvOpBitwiseOr, c->u32, sign, infinity_or_nan));
    return IR_EMIT(&c->b, SpvOpSelect, c->f32, overflows, beyond, rounded);
}

/* Adding a power of two whose last place is the f16's rounds the value, and leaves it in the low bits as a
 * count of such places. That count adds to the exponent field, so subnormals, carries and overflow all come
 * out. */
static ir_id half_bits(lowering *c, ir_id value)
{
    ir_id bits = lv_bitcast(c, c->u32, value);
    ir_id magnitude = lv_with(c, SpvOpBitwiseAnd, bits, INT32_MAX);
    ir_id clamped = LV_GLSL(c, GLSLstd450UMin, c->u32, magnitude, ir_const_u32(c->m, 143U << 23));
    if (c->coopvec->may_truncate) /* Then the sum below must have nothing left to round. */
        clamped = lv_bitcast(
            c, c->u32, round_to_step(c, lv_bitcast(c, c->f32, clamped), number_format_of(SPVL_MATRIX_F16)));
    ir_id exponent = lv_with(c, SpvOpBitwiseAnd, clamped, 0xffU << 23);
    exponent = LV_GLSL(c, GLSLstd450UMax, c->u32, exponent, ir_const_u32(c->m, 113U << 23));
    ir_id big = lv_bitcast(c, c->f32, lv_with(c, SpvOpIAdd, exponent, 13U << 23));
    ir_id sum = lv_binary(c, SpvOpFAdd, c->f32, lv_bitcast(c, c->f32, clamped), big);
    ir_id steps = lv_with(c, SpvOpBitwiseAnd, lv_bitcast(c, c->u32, sum), 0xfff);
    ir_id half = lv_with(c, SpvOpShiftRightLogical, lv_with(c, SpvOpISub, exponent, 113U << 23), 13);
    half = lv_binary(c, SpvOpIAdd, c->u32, half, steps);

    ir_id was_nan = is_nan(c, magnitude);
    half = IR_EMIT(&c->b, SpvOpSelect, c->u32, was_nan, ir_const_u32(c->m, 0x7e00), half);
    ir_id sign = lv_with(c, SpvOpBitwiseAnd, lv_with(c, SpvOpShiftRightLogical, bits, 16), 0x8000);
    return lv_binary(c, SpvOpBitwiseOr, c->u32, half, sign);
}

/* Mesa would cancel a conversion against a later one back to f32, even under float controls. */
ir_id cv_convert_to_halves(lowering *c, const ir_id *values, uint32_t count)
{
    ir_id type = ir_type_float(c->m, 16);
    ir_id low = lv_unary(c, SpvOpFConvert, type, values[0]);
    return lv_pack_opaquely(c, low, count == 2 ? lv_unary(c, SpvOpFConvert, type, values[1]) : low);
}

/* Without float controls, a driver may truncate in PackHalf2x16 and in OpFConvert. */
ir_id cv_pack_halves(lowering *c, const ir_id *values, uint32_t count)
{
    if (cv_enable_device_rounding(c))
        return cv_convert_to_halves(c, values, count);
    ir_id low = half_bits(c, values[0]);
    if (count == 1)
        return low;
    return lv_binary(c, SpvOpBitwiseOr, c->u32, low,
                     lv_with(c, SpvOpShiftLeftLogical, half_bits(c, values[1]), 16));
}

static uint32_t most_of(const number_format *format)
{
    return UINT32_MAX >> (32 - 8 * format->size + format->is_signed);
}

static ir_id saturate_float(lowering *c, ir_id value, const number_format *format)
{
    uint32_t most = most_of(format);
    float beyond = (float)((double)most + 1);
    value = unless_nan(c, value, value, ir_const_f32(c->m, 0));
    /* No f32 equals the largest 32-bit integer. */
    float below = format->size == 4 ? nextafterf(beyond, 0) : (float)most;
    ir_id clamped = clamp_float(c, value, format->is_signed ? -beyond : 0, below);
    ir_id rounded = LV_GLSL(c, GLSLstd450RoundEven, c->f32, clamped);
    ir_id integer = lv_unary(c, format->is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, c->u32, rounded);
    if (format->size < 4)
        return integer;
    ir_id is_beyond = lv_binary(c, SpvOpFOrdGreaterThan, c->boolean, value, ir_const_f32(c->m, below));
    return IR_EMIT(&c->b, SpvOpSelect, c->u32, is_beyond, ir_const_u32(c->m, most), integer);
}

static ir_id saturate_integer(lowering *c, ir_id value, bool is_signed, const number_format *format)
{
    bool fits =
        is_signed == format->is_signed && ir_width(c->m, ir_type_of(c->m, value)) <= 8U * format->size;
    value = lv_to_u32(c, value, is_signed);
    if (fits)
        return value;
    uint32_t most = most_of(format);
    if (!is_signed)
        return LV_GLSL(c, GLSLstd450UMin, c->u32, value, ir_const_u32(c->m, most));
    ir_id least = ir_const_u32(c->m, format->is_signed ? ~most : 0);
    return LV_GLSL(c, GLSLstd450SClamp, c->u32, value, least, ir_const_u32(c->m, lv_min(most, INT32_MAX)));
}

ir_id cv_interpret(lowering *c, ir_id value, bool is_signed, const number_format *format, ir_id sum_type)
{
    ir_id type = ir_type_of(c->m, value);
    bool is_float = ir_op_of(c->m, type) == SpvOpTypeFloat;
    if (!format->is_float) {
        value = is_float ? saturate_float(c, lv_to_f32(c, value), format)
                         : saturate_integer(c, value, is_signed, format);
        return integer_as(c, value, format->is_signed, sum_type);
    }
    value = is_float ? lv_to_f32(c, value) : integer_as(c, lv_to_u32(c, value, is_signed), is_signed, c->f32);
    bool is_exact = format->size == 4 || (format->size == 2 && lv_is_ieee_float(c->m, type, 16));
    if (is_exact)
        return value;
    if (format->size == 2 && cv_enable_device_rounding(c))
        return lv_extract(c, unpack_halves(c, cv_convert_to_halves(c, &value, 1)), 0);
    return round_float(c, value, format);
}

ir_id cv_interpret_as_half(lowering *c, ir_id value, bool is_signed, const number_format *format)
{
    if (format->code == SPVL_MATRIX_F16 && lv_is_ieee_float(c->m, ir_type_of(c->m, value), 16))
        return value;
    const number_format *exactly = number_is_fp8(format) ? format : number_format_of(SPVL_MATRIX_F32);
    ir_id wide = cv_interpret(c, value, is_signed, exactly, c->f32);
    return lv_unary(c, SpvOpFConvert, ir_type_float(c->m, 16), wide);
}
