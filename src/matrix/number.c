#include "matrix/number.h"

#include "spv-legalize-matrix.h"

enum { S8_PACKED = 1000491000, U8_PACKED = 1000491001 };

static const number_format formats[NUMBER_FORMAT_COUNT] = {
    {SPVL_MATRIX_F16, "f16", 2, true, true, false, 10, 15, 0x7bff},
    {SPVL_MATRIX_F32, "f32", 4, true, true, false, 23, 127, 0x7f7fffff},
    {SPVL_MATRIX_F64, "f64", 8, .is_float = true, .is_signed = true},
    {SPVL_MATRIX_E4M3, "e4m3", 1, true, true, false, 3, 7, 0x7e},
    {SPVL_MATRIX_E5M2, "e5m2", 1, true, true, false, 2, 15, 0x7b},
    {SPVL_MATRIX_S8, "s8", 1, .is_signed = true},
    {SPVL_MATRIX_S16, "s16", 2, .is_signed = true},
    {SPVL_MATRIX_S32, "s32", 4, .is_signed = true},
    {SPVL_MATRIX_S64, "s64", 8, .is_signed = true},
    {SPVL_MATRIX_U8, "u8", 1, .is_signed = false},
    {SPVL_MATRIX_U16, "u16", 2, .is_signed = false},
    {SPVL_MATRIX_U32, "u32", 4, .is_signed = false},
    {SPVL_MATRIX_U64, "u64", 8, .is_signed = false},
    {S8_PACKED, "packed s8", 1, .is_signed = true, .is_packed = true},
    {U8_PACKED, "packed u8", 1, .is_packed = true},
};

const number_format *number_format_at(uint32_t index)
{
    return &formats[index];
}

const number_format *number_format_of(uint32_t code)
{
    for (uint32_t i = 0; i < NUMBER_FORMAT_COUNT; i++)
        if (formats[i].code == code)
            return &formats[i];
    return NULL;
}

static uint32_t quiet_nan(const number_format *format)
{
    return (format->largest + 1) | 1U << (format->fraction_bits - 1);
}

static uint64_t shift_to_nearest_even(uint64_t value, int shift)
{
    if (shift <= 0)
        return value << -shift;
    if (shift > 32)
        return 0;
    uint64_t half = (uint64_t)1 << (shift - 1);
    return (value + half - 1 + (value >> shift & 1)) >> shift;
}

/* In integers, so that the caller's rounding mode and flushing of denormals cannot change the result. */
static uint32_t convert_magnitude(const number_format *from, const number_format *to, uint32_t bits)
{
    if (bits > from->largest) {
        bool is_infinite = bits == from->largest + 1 && bits != quiet_nan(from);
        return is_infinite ? to->largest + 1 : quiet_nan(to);
    }
    if (bits == 0)
        return 0;

    uint32_t one = 1U << from->fraction_bits;
    uint32_t significand = bits < one ? bits : one | (bits & (one - 1));
    int exponent = (bits < one ? 1 : (int)(bits >> from->fraction_bits)) - from->bias + to->bias;
    for (; significand < one; significand <<= 1)
        exponent--;

    int subnormal_shift = exponent < 1 ? 1 - exponent : 0;
    int shift = from->fraction_bits - to->fraction_bits + subnormal_shift;
    /* The leading one adds the last step of the exponent, and a carry out of the fraction adds another. */
    uint64_t result = (uint64_t)(exponent + subnormal_shift - 1) << to->fraction_bits;
    result += shift_to_nearest_even(significand, shift);
    return result > to->largest ? to->largest + 1 : (uint32_t)result;
}

uint32_t number_convert(const number_format *from, const number_format *to, uint32_t bits)
{
    uint32_t sign = 1U << (8 * from->size - 1);
    return convert_magnitude(from, to, bits & ~sign) | (bits & sign ? 1U << (8 * to->size - 1) : 0);
}
