#include "lower/coopvec/fp8_pairs.h"

#include "lower/coopvec/word_pairs.h"
#include "spv-legalize-matrix.h"

/* Bits of an f16. */
enum {
    SIGN = 0x8000,
    EXPONENT = 0x7c00,
    FRACTION = 0x03ff,
    BINADE = 0x0400,
    ONE = 15 * BINADE,
    E4M3_LEAST_NORMAL = ONE - 6 * BINADE,
    E4M3_LARGEST = 0x5f00,
};

static ir_id in_each_half(lowering *c, SpvOp op, ir_id x, uint16_t half)
{
    return cv_in_each_word(c, op, x, half * 0x10001U);
}

/* E5M2 is the high byte of an f16. E4M3 with one more bit after its sign is an f16 of 1/256 its value,
 * subnormals included, and that bit is set for NaN alone. So the byte is placed one bit lower, and adding its
 * sign to itself moves that up. NaN is the only magnitude that carries when it is raised by one, which turns
 * that addition around. */
static ir_id widen_fp8(lowering *c, const number_format *format, ir_id bytes, bool is_odd)
{
    if (format->code == SPVL_MATRIX_E5M2)
        return in_each_half(c, SpvOpBitwiseAnd,
                            is_odd ? bytes : cv_shifted(c, SpvOpShiftLeftLogical, bytes, 8), 0xff00);
    ir_id halves =
        cv_shifted(c, is_odd ? SpvOpShiftRightLogical : SpvOpShiftLeftLogical, bytes, is_odd ? 1 : 7);
    halves = in_each_half(c, SpvOpBitwiseAnd, halves, 0x7f80);
    ir_id signs = in_each_half(c, SpvOpBitwiseAnd, in_each_half(c, SpvOpIAdd, halves, 0x0080), 0x4000);
    return lv_binary(c, SpvOpIAdd, ir_type_of(c->m, bytes), halves, signs);
}

/* The same for E4M3 with no additions but the first, since one of 64 bits costs two instructions. All the
 * bytes are raised by one together. A NaN may carry into the next byte, and make that a NaN too. */
static void widen_e4m3_of_one_sum(lowering *c, ir_id bytes, ir_id *even, ir_id *odd)
{
    ir_id type = ir_type_of(c->m, bytes);
    ir_id signs = in_each_half(c, SpvOpBitwiseAnd, in_each_half(c, SpvOpIAdd, bytes, 0x0101), 0x8080);
    ir_id magnitudes = lv_binary(c, SpvOpBitwiseXor, type, bytes, signs); /* With the top bit set for NaN. */
    ir_id odd_magnitudes =
        in_each_half(c, SpvOpBitwiseAnd, cv_shifted(c, SpvOpShiftRightLogical, magnitudes, 1), 0x7f80);
    *odd = lv_binary(c, SpvOpBitwiseOr, type, odd_magnitudes, in_each_half(c, SpvOpBitwiseAnd, signs, SIGN));
    /* This has the even signs, and the odd magnitudes in their old place, where they cancel. */
    ir_id rest = cv_shifted(c, SpvOpShiftLeftLogical, lv_binary(c, SpvOpBitwiseXor, type, signs, *odd), 1);
    *even = cv_shifted(c, SpvOpShiftLeftLogical, lv_binary(c, SpvOpBitwiseXor, type, magnitudes, rest), 7);
}

void cv_widen_fp8(lowering *c, const number_format *format, word_span words, bool are_of_one_sum,
                  ir_id *pairs)
{
    uint32_t count = cv_words_at_once(c, words.count);
    ir_id bytes = cv_join_words(c, words.words, count), halves[2] = {0};
    if (are_of_one_sum && count == 2 && format->code == SPVL_MATRIX_E4M3)
        widen_e4m3_of_one_sum(c, bytes, &halves[0], &halves[1]);
    for (uint32_t is_odd = 0; is_odd < 2; is_odd++) {
        ir_id widened = halves[is_odd] ? halves[is_odd] : widen_fp8(c, format, bytes, is_odd), parts[2];
        lv_pack(c, &widened, 1, parts);
        for (uint32_t i = 0; i < count; i++)
            pairs[2 * i + is_odd] = parts[i];
    }
}

/* Gives a NaN in each half where one of the pairs has one, and otherwise zero. Only a NaN's magnitude carries
 * into the sign when a full fraction is added, and one less than that bit is a NaN again. */
static ir_id nans_among(lowering *c, const ir_id *pairs, uint32_t count)
{
    ir_id carries = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_id magnitudes =
            in_each_half(c, SpvOpBitwiseAnd, lv_bitcast(c, c->u32, pairs[i]), EXPONENT | FRACTION);
        ir_id raised = in_each_half(c, SpvOpIAdd, magnitudes, FRACTION);
        carries = carries ? lv_binary(c, SpvOpBitwiseOr, c->u32, carries, raised) : raised;
    }
    carries = in_each_half(c, SpvOpBitwiseAnd, carries, SIGN);
    return lv_binary(c, SpvOpISub, c->u32, carries, cv_shifted(c, SpvOpShiftRightLogical, carries, 15));
}

/* RoundEven(value / step) * step, where the step is E4M3's at that magnitude. Both products are exact in any
 * rounding mode. A device may flush an f16 subnormal, since that rounds to zero anyway. `nans` is from
 * nans_among, or 0. */
static ir_id round_pair(lowering *c, ir_id pair, uint32_t doublings, ir_id nans)
{
    ir_id type = ir_type_of(c->m, pair);
    ir_id least = ir_const_bits(c->m, type, SIGN | E4M3_LARGEST);
    ir_id clamped = LV_GLSL(c, GLSLstd450FClamp, type, pair, least, ir_const_bits(c->m, type, E4M3_LARGEST));
    ir_id power =
        lv_bitcast(c, type, in_each_half(c, SpvOpBitwiseAnd, lv_bitcast(c, c->u32, clamped), EXPONENT));
    power = LV_GLSL(c, GLSLstd450FMax, type, power, ir_const_bits(c->m, type, E4M3_LEAST_NORMAL));
    power = lv_bitcast(c, c->u32, power);
    ir_id inverse =
        lv_binary(c, SpvOpISub, c->u32, ir_const_u32(c->m, (2 * ONE + 3 * BINADE) * 0x10001U), power);
    ir_id steps = lv_binary(c, SpvOpFMul, type, clamped, lv_bitcast(c, type, inverse));
    steps = LV_GLSL(c, GLSLstd450RoundEven, type, steps);
    ir_id step = lv_with(c, SpvOpIAdd, power, (doublings - 3) * BINADE * 0x10001U);
    if (nans)
        step = lv_binary(c, SpvOpBitwiseOr, c->u32, step, nans);
    return lv_binary(c, SpvOpFMul, type, steps, lv_bitcast(c, type, step));
}

void cv_round_inputs_to_e4m3(lowering *c, ir_id *pairs, uint32_t count, uint32_t doublings)
{
    ir_id nans = nans_among(c, pairs, count);
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = round_pair(c, pairs[i], doublings, i ? 0 : nans);
}
