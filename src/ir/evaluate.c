/* Subnormals, infinities and NaNs are left to the device, which may flush them or assume them away. Functions
 * that IEEE 754 does not define exactly are folded only for 32 bits and computed in 64, where the differences
 * between hosts' libraries are rounded away. */
#include "ir/evaluate.h"

#include "support/bits.h"

#include <math.h>
#include <string.h>

static bool give(uint64_t *result, uint64_t value)
{
    *result = value;
    return true;
}

static int64_t as_signed(uint64_t bits, uint32_t width)
{
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (int64_t)((bits ^ sign) - sign);
}

static bool decode(uint64_t bits, uint32_t width, double *value)
{
    if (width == 32) {
        uint32_t word = (uint32_t)bits;
        float single;
        memcpy(&single, &word, sizeof single);
        *value = single;
        return isnormal(single) || word << 1 == 0;
    }
    memcpy(value, &bits, sizeof *value);
    return width == 64 && (isnormal(*value) || bits << 1 == 0);
}

/* A double holds the sum, product, quotient or root of floats so well that rounding twice does no harm. */
static bool encode(double value, uint32_t width, uint64_t *bits)
{
    if (width == 32) {
        if (value != 0 && !(fabs(value) >= 0x1p-126 && fabs(value) <= 0x1.fffffep127))
            return false;
        float single = (float)value;
        uint32_t word;
        memcpy(&word, &single, sizeof word);
        return give(bits, word);
    }
    memcpy(bits, &value, sizeof value);
    return width == 64 && (isnormal(value) || value == 0);
}

static bool divide(const evaluation *e, uint64_t *result)
{
    int64_t a = as_signed(e->a, e->width), b = as_signed(e->b, e->width);
    if (b == 0)
        return false;
    if (e->op == SpvOpUDiv || e->op == SpvOpUMod)
        return give(result, e->op == SpvOpUDiv ? e->a / e->b : e->a % e->b);
    if (b == -1 && e->a == (uint64_t)1 << (e->width - 1))
        return false;
    if (e->op == SpvOpSDiv)
        return give(result, (uint64_t)(a / b));
    int64_t rest = a % b;
    return give(result, (uint64_t)(e->op == SpvOpSMod && rest && (rest < 0) != (b < 0) ? rest + b : rest));
}

static bool integer_to_float(const evaluation *e, uint64_t *result)
{
    bool is_negative = e->op == SpvOpConvertSToF && as_signed(e->a, e->width) < 0;
    uint64_t size = is_negative ? 0 - (uint64_t)as_signed(e->a, e->width) : e->a;
    /* Devices may round either way, so only what fits the significand is folded. */
    if (size && size / lowest_set_bit(size) >> (e->result_width == 32 ? 24 : 53))
        return false;
    return encode(is_negative ? -(double)size : (double)size, e->result_width, result);
}

static bool evaluate_integer_function(const evaluation *e, uint64_t *result)
{
    uint64_t a = e->a, b = e->b, c = e->c;
    int64_t sa = as_signed(a, e->width), sb = as_signed(b, e->width), sc = as_signed(c, e->width);
    switch (e->op) {
    case GLSL(SAbs):
        return give(result, sa < 0 ? 0 - a : a);
    case GLSL(SSign):
        return give(result, (uint64_t)((sa > 0) - (sa < 0)));
    case GLSL(UMin):
        return give(result, a < b ? a : b);
    case GLSL(UMax):
        return give(result, a > b ? a : b);
    case GLSL(SMin):
        return give(result, sa < sb ? a : b);
    case GLSL(SMax):
        return give(result, sa > sb ? a : b);
    case GLSL(UClamp):
        return b <= c && give(result, a < b ? b : a > c ? c : a);
    case GLSL(SClamp):
        return sb <= sc && give(result, sa < sb ? b : sa > sc ? c : a);
    default:
        return false;
    }
}

static bool compare_integers(const evaluation *e, uint64_t *result)
{
    uint64_t a = e->a, b = e->b;
    int64_t sa = as_signed(a, e->width), sb = as_signed(b, e->width);
    switch (e->op) {
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return give(result, a == b);
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return give(result, a != b);
    case SpvOpUGreaterThan:
        return give(result, a > b);
    case SpvOpSGreaterThan:
        return give(result, sa > sb);
    case SpvOpUGreaterThanEqual:
        return give(result, a >= b);
    case SpvOpSGreaterThanEqual:
        return give(result, sa >= sb);
    case SpvOpULessThan:
        return give(result, a < b);
    case SpvOpSLessThan:
        return give(result, sa < sb);
    case SpvOpULessThanEqual:
        return give(result, a <= b);
    case SpvOpSLessThanEqual:
        return give(result, sa <= sb);
    default:
        return evaluate_integer_function(e, result);
    }
}

bool evaluate_integer(const evaluation *e, uint64_t *result)
{
    uint64_t a = e->a, b = e->b;
    switch (e->op) {
    case SpvOpIAdd:
        return give(result, a + b);
    case SpvOpISub:
        return give(result, a - b);
    case SpvOpIMul:
        return give(result, a * b);
    case SpvOpSNegate:
        return give(result, 0 - a);
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(e, result);
    case SpvOpShiftLeftLogical:
        return b < e->width && give(result, a << b);
    case SpvOpShiftRightLogical:
        return b < e->width && give(result, a >> b);
    case SpvOpShiftRightArithmetic:
        return b < e->width && give(result, (uint64_t)as_signed(a >> b, e->width - (uint32_t)b));
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return give(result, a & b);
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return give(result, a | b);
    case SpvOpBitwiseXor:
        return give(result, a ^ b);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return give(result, ~a);
    case SpvOpBitCount:
        return give(result, count_set_bits(a));
    case SpvOpSelect:
        return give(result, a ? b : e->c);
    case SpvOpUConvert:
        return give(result, a);
    case SpvOpSConvert:
        return give(result, (uint64_t)as_signed(a, e->width));
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
        return integer_to_float(e, result);
    default:
        return compare_integers(e, result);
    }
}

static bool float_to_integer(const evaluation *e, double value, uint64_t *result)
{
    bool is_signed = e->op == SpvOpConvertFToS;
    double end = ldexp(1, (int)e->result_width - is_signed);
    value = trunc(value);
    if (value >= end || value < (is_signed ? -end : 0))
        return false;
    return give(result, is_signed ? (uint64_t)(int64_t)value : (uint64_t)value);
}

static bool give_float(double *result, double value)
{
    *result = value;
    return true;
}

/* Of two zeros, the negative one is the lesser. */
static double minimum(double a, double b)
{
    return b < a || (b == a && signbit(b)) ? b : a;
}

static double maximum(double a, double b)
{
    return -minimum(-a, -b);
}

static bool compute_exactly(uint32_t op, double a, double b, double c, double *result)
{
    switch (op) {
    case SpvOpFNegate:
        return give_float(result, -a);
    case GLSL(FAbs):
        return give_float(result, fabs(a));
    case GLSL(Floor):
        return give_float(result, floor(a));
    case GLSL(Ceil):
        return give_float(result, ceil(a));
    case GLSL(Trunc):
        return give_float(result, trunc(a));
    case GLSL(Step):
        return give_float(result, b < a ? 0 : 1);
    case GLSL(FMin):
    case GLSL(NMin):
        return give_float(result, minimum(a, b));
    case GLSL(FMax):
    case GLSL(NMax):
        return give_float(result, maximum(a, b));
    case GLSL(FClamp):
    case GLSL(NClamp):
        return b <= c && give_float(result, minimum(maximum(a, b), c));
    default:
        return false;
    }
}

static bool compute_rounded(uint32_t op, double a, double b, double *result)
{
    switch (op) {
    case SpvOpFAdd:
        return give_float(result, a + b);
    case SpvOpFSub:
        return give_float(result, a - b);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
        return give_float(result, a * b);
    case SpvOpFDiv:
        return b != 0 && give_float(result, a / b);
    case GLSL(Sqrt):
        return a >= 0 && give_float(result, sqrt(a));
    default:
        return false;
    }
}

/* Outside a function's domain the result is not finite, and so is refused. */
static bool compute_nearly(uint32_t op, double a, double b, double *result)
{
    const double degrees_per_radian = 57.29577951308232;
    /* MinGW's library reduces a large angle with too few digits of pi, so the result would depend on the
     * host. */
    if ((op == GLSL(Sin) || op == GLSL(Cos) || op == GLSL(Tan)) && fabs(a) >= 16384)
        return false;
    switch (op) {
    case GLSL(Radians):
        return give_float(result, a / degrees_per_radian);
    case GLSL(Degrees):
        return give_float(result, a * degrees_per_radian);
    case GLSL(Sin):
        return give_float(result, sin(a));
    case GLSL(Cos):
        return give_float(result, cos(a));
    case GLSL(Tan):
        return give_float(result, tan(a));
    case GLSL(Exp):
        return give_float(result, exp(a));
    case GLSL(Exp2):
        return give_float(result, exp2(a));
    case GLSL(Log):
        return give_float(result, log(a));
    case GLSL(Log2):
        return give_float(result, log2(a));
    case GLSL(Pow):
        return a > 0 && give_float(result, pow(a, b));
    case GLSL(InverseSqrt):
        return a > 0 && give_float(result, 1 / sqrt(a));
    default:
        return false;
    }
}

static bool compute(const evaluation *e, double a, double b, double c, double *result)
{
    return compute_exactly(e->op, a, b, c, result) ||
           (!e->only_exact && (compute_rounded(e->op, a, b, result) ||
                               (e->width == 32 && compute_nearly(e->op, a, b, result))));
}

bool evaluate_float(const evaluation *e, uint64_t *result)
{
    double a, b, c, value;
    if (!decode(e->a, e->width, &a) || !decode(e->b, e->width, &b) || !decode(e->c, e->width, &c))
        return false;
    switch (e->op) {
    case SpvOpFOrdEqual:
    case SpvOpFUnordEqual:
        return give(result, a == b);
    case SpvOpFOrdNotEqual:
    case SpvOpFUnordNotEqual:
        return give(result, a != b);
    case SpvOpFOrdLessThan:
    case SpvOpFUnordLessThan:
        return give(result, a < b);
    case SpvOpFOrdGreaterThan:
    case SpvOpFUnordGreaterThan:
        return give(result, a > b);
    case SpvOpFOrdLessThanEqual:
    case SpvOpFUnordLessThanEqual:
        return give(result, a <= b);
    case SpvOpFOrdGreaterThanEqual:
    case SpvOpFUnordGreaterThanEqual:
        return give(result, a >= b);
    case SpvOpIsNan:
    case SpvOpIsInf:
        return give(result, false);
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
        return float_to_integer(e, a, result);
    case SpvOpFConvert:
        return encode(a, e->result_width, result) && decode(*result, e->result_width, &value) && value == a;
    default:
        return compute(e, a, b, c, &value) && encode(value, e->result_width, result);
    }
}

bool evaluate(const evaluation *e, bool is_float, uint64_t *result)
{
    if (e->op == SpvOpBitcast)
        return e->width == e->result_width && give(result, e->a);
    return is_float ? evaluate_float(e, result) : evaluate_integer(e, result);
}
