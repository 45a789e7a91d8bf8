/* Spells out the arithmetic that a translator lacks or gets wrong, in instructions that both have.
 *
 *   Before:  OpIsNan %x      After:  OpUGreaterThan (OpBitwiseAnd (OpBitcast %x) 0x7FFFFFFF) 0x7F800000
 *
 * Each rule gives the instruction's exact result. Leaves: numbers of 8 or 64 bits, which WebGPU lacks. */
#include "lower/webgpu/webgpu.h"

#define SIGN_BIT 0x80000000U
enum { MAGNITUDE = 0x7FFFFFFF, EXPONENT = 0x7F800000, FRACTION_BITS = 23 };

static ir_id glsl(ir_builder *b, enum GLSLstd450 op, ir_id x)
{
    return ir_emit_glsl(b, op, ir_type_of(b->m, x), &x, 1);
}

static ir_id negated(ir_builder *b, ir_id condition)
{
    return IR_EMIT(b, SpvOpLogicalNot, ir_type_of(b->m, condition), condition);
}

/* WGSL's && and || take no vectors. */
static ir_id logical(ir_builder *b, SpvOp op, ir_id x, ir_id y)
{
    if (ir_component_count(b->m, ir_type_of(b->m, x)) == 1)
        return binary(b, op, x, y);
    return op == SpvOpLogicalAnd ? choose(b, x, y, x) : choose(b, x, x, y);
}

static ir_id or_zero(ir_builder *b, ir_id condition, ir_id value)
{
    return choose(b, condition, value, ir_const_bits(b->m, ir_type_of(b->m, value), 0));
}

static ir_id pair(ir_builder *b, ir_id type, ir_id first, ir_id second)
{
    first = as_type(b, first, ir_member_type(b->m, type, 0));
    second = as_type(b, second, ir_member_type(b->m, type, 1));
    return ir_construct(b, type, WORDS(first, second));
}

/* ---- Floats. A half is exact as a float, so these work on 32 bits. */

static ir_id float_bits(ir_builder *b, ir_id x)
{
    return as_unsigned(b, with_float_width(b, x, 32));
}

static ir_id float_like(ir_builder *b, ir_id bits, ir_id like)
{
    ir_id type = ir_type_of(b->m, like), wide = shaped_like(b->m, type, ir_type_float(b->m, 32));
    return with_float_width(b, as_type(b, bits, wide), ir_width(b->m, type));
}

static ir_id classify(ir_builder *b, SpvOp comparison, ir_id x)
{
    return with_constant(b, comparison, with_constant(b, SpvOpBitwiseAnd, float_bits(b, x), MAGNITUDE),
                         EXPONENT);
}

/* The fraction has the sign of x even where it is zero, which it is for an infinity. */
static ir_id lower_modf(ir_builder *b, ir_id type, ir_id x)
{
    ir_id whole = glsl(b, GLSLstd450Trunc, x), bits = float_bits(b, binary(b, SpvOpFSub, x, whole));
    bits = or_zero(b, classify(b, SpvOpINotEqual, x), bits);
    bits = binary(b, SpvOpBitwiseOr, bits, with_constant(b, SpvOpBitwiseAnd, float_bits(b, x), SIGN_BIT));
    return pair(b, type, float_like(b, bits, x), whole);
}

/* A subnormal float counts as zero, as Vulkan allows. */
static ir_id lower_frexp(ir_builder *b, ir_id type, ir_id x)
{
    enum { BIASED_HALF = 126 };
    ir_id bits = float_bits(b, x), field = with_constant(b, SpvOpBitwiseAnd, bits, EXPONENT);
    ir_id is_normal = with_constant(b, SpvOpINotEqual, field, 0);
    ir_id exponent = with_constant(b, SpvOpShiftRightLogical, field, FRACTION_BITS);
    exponent = or_zero(b, is_normal, with_constant(b, SpvOpISub, exponent, BIASED_HALF));
    ir_id scaled = with_constant(b, SpvOpBitwiseOr, binary(b, SpvOpBitwiseXor, bits, field),
                                 BIASED_HALF << FRACTION_BITS);
    ir_id significand = choose(b, is_normal, scaled, with_constant(b, SpvOpBitwiseAnd, bits, SIGN_BIT));
    return pair(b, type, float_like(b, significand, x), exponent);
}

/* Rounds to nearest even on the bits. Past the largest half comes infinity, and below the least normal one
 * zero. */
static ir_id lower_quantize(ir_builder *b, ir_id x)
{
    enum { DROPPED = 0x1FFF, DROPPED_BITS = 13, LEAST_NORMAL = 0x38800000, LARGEST = 0x477FE000 };
    ir_id bits = float_bits(b, x), size = with_constant(b, SpvOpBitwiseAnd, bits, MAGNITUDE);
    ir_id is_odd =
        with_constant(b, SpvOpBitwiseAnd, with_constant(b, SpvOpShiftRightLogical, size, DROPPED_BITS), 1);
    ir_id rounded = binary(b, SpvOpIAdd, with_constant(b, SpvOpIAdd, size, DROPPED / 2), is_odd);
    rounded = with_constant(b, SpvOpBitwiseAnd, rounded, ~(uint32_t)DROPPED);
    rounded = or_zero(b, with_constant(b, SpvOpUGreaterThanEqual, rounded, LEAST_NORMAL), rounded);
    ir_id infinity = ir_const_bits(b->m, ir_type_of(b->m, bits), EXPONENT);
    rounded = choose(b, with_constant(b, SpvOpUGreaterThan, rounded, LARGEST), infinity, rounded);
    rounded = choose(b, with_constant(b, SpvOpUGreaterThan, size, EXPONENT), size, rounded);
    return float_like(b, binary(b, SpvOpBitwiseOr, rounded, binary(b, SpvOpBitwiseXor, bits, size)), x);
}

/* naga reads every comparison as an ordered one. 0 for any other instruction. */
static ir_id lower_unordered(ir_builder *b, const ir_inst *inst)
{
    static const SpvOp opposites[][2] = {
        {SpvOpFUnordNotEqual, SpvOpFOrdEqual},
        {SpvOpFUnordLessThan, SpvOpFOrdGreaterThanEqual},
        {SpvOpFUnordGreaterThan, SpvOpFOrdLessThanEqual},
        {SpvOpFUnordLessThanEqual, SpvOpFOrdGreaterThan},
        {SpvOpFUnordGreaterThanEqual, SpvOpFOrdLessThan},
    };
    for (size_t i = 0; i < COUNT_OF(opposites); i++)
        if (inst->op == opposites[i][0])
            return negated(b, binary(b, opposites[i][1], ir_left(inst), ir_right(inst)));
    if (inst->op != SpvOpFOrdNotEqual && inst->op != SpvOpFUnordEqual)
        return 0;
    ir_id is_less = binary(b, SpvOpFOrdLessThan, ir_left(inst), ir_right(inst));
    ir_id differs =
        logical(b, SpvOpLogicalOr, is_less, binary(b, SpvOpFOrdGreaterThan, ir_left(inst), ir_right(inst)));
    return inst->op == SpvOpFOrdNotEqual ? differs : negated(b, differs);
}

static ir_id lower_outer_product(ir_builder *b, const ir_inst *inst)
{
    ir_id columns[4];
    uint32_t count = ir_member_count(b->m, inst->type);
    for (uint32_t i = 0; i < count && i < COUNT_OF(columns); i++)
        columns[i] = binary(b, SpvOpVectorTimesScalar, ir_left(inst), ir_extract(b, ir_right(inst), &i, 1));
    return count <= COUNT_OF(columns) ? ir_construct(b, inst->type, columns, count) : 0;
}

/* WGSL has these only for vectors. A zero in a second component changes none of them. */
static ir_id lower_scalar_geometry(ir_builder *b, const ir_inst *inst)
{
    ir_module *m = b->m;
    ir_id type = ir_type_vector(m, inst->type, 2), zero = ir_const_bits(m, inst->type, 0), arguments[3];
    uint32_t count = inst->count - IR_EXT_ARGUMENT;
    for (uint32_t i = 0; i < count && i < COUNT_OF(arguments); i++) {
        ir_id x = inst->ops[IR_EXT_ARGUMENT + i];
        bool is_ratio = ir_ext_opcode(inst) == GLSLstd450Refract && i == 2;
        arguments[i] = is_ratio ? x : ir_construct(b, type, WORDS(x, zero));
    }
    return ir_extract(b, ir_emit_glsl(b, (enum GLSLstd450)ir_ext_opcode(inst), type, arguments, count),
                      WORDS(0));
}

/* Between words and twice as many halves. */
static ir_id lower_bitcast(ir_builder *b, const ir_inst *inst)
{
    ir_module *m = b->m;
    ir_id value = ir_source(inst), from = ir_type_of(m, value), parts[2];
    bool packs = ir_width(m, from) == 16;
    ir_id halves = packs ? from : inst->type, words = packs ? inst->type : from;
    uint32_t count = ir_component_count(m, words);
    if (ir_width(m, halves) != 16 || ir_width(m, words) != 32 || count > COUNT_OF(parts) ||
        ir_op_of(m, ir_scalar_type(m, halves)) != SpvOpTypeFloat)
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!packs)
            parts[i] = unpack_halves(b, ir_extract(b, value, &i, count > 1));
        else if (count == 1)
            parts[i] = pack_halves(b, value);
        else
            parts[i] =
                pack_halves(b, IR_EMIT(b, SpvOpVectorShuffle, ir_type_vector(m, ir_scalar_type(m, from), 2),
                                       value, value, 2 * i, 2 * i + 1));
        parts[i] = packs ? as_type(b, parts[i], ir_scalar_type(m, words)) : parts[i];
    }
    return count == 1 ? parts[0] : ir_construct(b, inst->type, parts, count);
}

/* ---- Integers */

static ir_id lower_carry(ir_builder *b, const ir_inst *inst)
{
    ir_id x = ir_left(inst), y = ir_right(inst);
    bool adds = inst->op == SpvOpIAddCarry;
    ir_id low = binary(b, adds ? SpvOpIAdd : SpvOpISub, x, y);
    ir_id wraps = adds ? binary(b, SpvOpULessThan, low, x) : binary(b, SpvOpULessThan, x, y);
    return pair(b, inst->type, low, or_zero(b, wraps, ir_const_bits(b->m, ir_type_of(b->m, low), 1)));
}

/* Long multiplication in 16-bit digits. A negative factor has counted 2^32 too many of the other. */
static ir_id lower_extended_multiply(ir_builder *b, const ir_inst *inst)
{
    ir_id x = as_unsigned(b, ir_left(inst)), y = as_unsigned(b, ir_right(inst));
    ir_id x0 = with_constant(b, SpvOpBitwiseAnd, x, 0xFFFF),
          x1 = with_constant(b, SpvOpShiftRightLogical, x, 16);
    ir_id y0 = with_constant(b, SpvOpBitwiseAnd, y, 0xFFFF),
          y1 = with_constant(b, SpvOpShiftRightLogical, y, 16);
    ir_id first = with_constant(b, SpvOpShiftRightLogical, binary(b, SpvOpIMul, x0, y0), 16);
    first = binary(b, SpvOpIAdd, first, binary(b, SpvOpIMul, x1, y0));
    ir_id second = with_constant(b, SpvOpBitwiseAnd, first, 0xFFFF);
    second = binary(b, SpvOpIAdd, second, binary(b, SpvOpIMul, x0, y1));
    ir_id high = binary(b, SpvOpIMul, x1, y1);
    high = binary(b, SpvOpIAdd, high, with_constant(b, SpvOpShiftRightLogical, first, 16));
    high = binary(b, SpvOpIAdd, high, with_constant(b, SpvOpShiftRightLogical, second, 16));
    if (inst->op == SpvOpSMulExtended) {
        high = binary(b, SpvOpISub, high, or_zero(b, with_constant(b, SpvOpUGreaterThan, x, MAGNITUDE), y));
        high = binary(b, SpvOpISub, high, or_zero(b, with_constant(b, SpvOpUGreaterThan, y, MAGNITUDE), x));
    }
    return pair(b, inst->type, binary(b, SpvOpIMul, x, y), high);
}

/* naga would divide as floats. The result takes the divisor's sign. */
static ir_id lower_modulo(ir_builder *b, const ir_inst *inst)
{
    ir_id type = shaped_like(b->m, inst->type, ir_type_int(b->m, 32, true));
    ir_id x = as_type(b, ir_left(inst), type), y = as_type(b, ir_right(inst), type);
    ir_id rest = binary(b, SpvOpISub, x, binary(b, SpvOpIMul, y, binary(b, SpvOpSDiv, x, y)));
    ir_id is_off = with_constant(b, SpvOpSLessThan, binary(b, SpvOpBitwiseXor, rest, y), 0);
    is_off = logical(b, SpvOpLogicalAnd, is_off, with_constant(b, SpvOpINotEqual, rest, 0));
    return as_type(b, binary(b, SpvOpIAdd, rest, or_zero(b, is_off, y)), inst->type);
}

static ir_id dot_factor(ir_builder *b, ir_id vector, uint32_t i, bool is_signed, ir_id type)
{
    ir_module *m = b->m;
    if (ir_component_count(m, ir_type_of(m, vector)) > 1)
        return as_type(b, ir_extract(b, vector, &i, 1), type);
    ir_id offset = ir_const_u32(m, 8 * i), count = ir_const_u32(m, 8);
    return IR_EMIT(b, is_signed ? SpvOpBitFieldSExtract : SpvOpBitFieldUExtract, type,
                   as_type(b, vector, type), offset, count);
}

/* Of vectors of words, or of four bytes in a word. */
static ir_id lower_dot(ir_builder *b, const ir_inst *inst)
{
    uint32_t count = ir_component_count(b->m, ir_type_of(b->m, ir_left(inst)));
    ir_id sum = 0;
    for (uint32_t i = 0; i < (count == 1 ? 4 : count); i++) {
        ir_id x = dot_factor(b, ir_left(inst), i, inst->op != SpvOpUDot, inst->type);
        ir_id product =
            binary(b, SpvOpIMul, x, dot_factor(b, ir_right(inst), i, inst->op == SpvOpSDot, inst->type));
        sum = sum ? binary(b, SpvOpIAdd, sum, product) : product;
    }
    return sum;
}

/* ---- The rules */

static ir_id lower_extended(ir_builder *b, const ir_inst *inst)
{
    ir_module *m = b->m;
    uint32_t width = ir_width(m, ir_type_of(m, ir_word(inst, IR_EXT_ARGUMENT)));
    if (ir_ext_set_of(m, inst) != IR_SET_GLSL || (width != 16 && width != 32))
        return 0;
    switch (ir_ext_opcode(inst)) {
    case GLSLstd450ModfStruct:
        return lower_modf(b, inst->type, ir_ext_argument(inst));
    case GLSLstd450FrexpStruct:
        return ir_width(m, ir_member_type(m, inst->type, 1)) == 32
                   ? lower_frexp(b, inst->type, ir_ext_argument(inst))
                   : 0;
    case GLSLstd450Normalize:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract:
        return ir_component_count(m, inst->type) == 1 ? lower_scalar_geometry(b, inst) : 0;
    default:
        return 0;
    }
}

static ir_id lower_core(ir_builder *b, const ir_inst *inst)
{
    ir_module *m = b->m;
    if ((inst->op == SpvOpLogicalAnd || inst->op == SpvOpLogicalOr) && ir_component_count(m, inst->type) > 1)
        return logical(b, (SpvOp)inst->op, ir_left(inst), ir_right(inst));
    uint32_t width = ir_is_id(inst, IR_SOURCE) ? ir_width(m, ir_type_of(m, ir_source(inst))) : 0;
    if (width != 16 && width != 32)
        return 0;
    switch (inst->op) {
    case SpvOpIsNan:
        return classify(b, SpvOpUGreaterThan, ir_source(inst));
    case SpvOpIsInf:
        return classify(b, SpvOpIEqual, ir_source(inst));
    case SpvOpQuantizeToF16:
        return lower_quantize(b, ir_source(inst));
    case SpvOpConvertFToS:
    case SpvOpConvertFToU: /* Tint takes no half here. */
        return width == 16 ? IR_EMIT(b, (SpvOp)inst->op, inst->type, with_float_width(b, ir_source(inst), 32))
                           : 0;
    case SpvOpOuterProduct:
        return lower_outer_product(b, inst);
    case SpvOpBitcast:
        return lower_bitcast(b, inst);
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
        return lower_carry(b, inst);
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        return width == 32 ? lower_extended_multiply(b, inst) : 0;
    case SpvOpSMod:
        return width == 32 ? lower_modulo(b, inst) : 0;
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
        return width == 32 && ir_width(m, inst->type) == 32 ? lower_dot(b, inst) : 0;
    default:
        return ir_op_has(inst->op, IR_OP_COMPARISON) ? lower_unordered(b, inst) : 0;
    }
}

static bool expand_pointer_results(ir_module *m, ir_inst *inst)
{
    bool has_pointer = inst->op == SpvOpExtInst && ir_is_indirect_access(m, inst);
    if (has_pointer)
        ir_expand_access(m, inst);
    return has_pointer;
}

static bool lower_instruction(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpAssumeTrueKHR) {
        ir_remove(m, inst);
        return true;
    }
    if (!inst->type || inst->op == SpvOpLoad || inst->op == SpvOpAccessChain)
        return false;
    ir_builder b = ir_before(m, inst);
    ir_id value = inst->op == SpvOpExtInst     ? lower_extended(&b, inst)
                  : inst->op == SpvOpExpectKHR ? ir_source(inst)
                                               : lower_core(&b, inst);
    if (value)
        ir_replace(m, inst, value);
    return value;
}

static void lower_arithmetic(pass_context *c)
{
    ir_rewrite_insts(c->m, expand_pointer_results);
    ir_rewrite_insts(c->m, lower_instruction);
}

const pass pass_arithmetic = {
    {"arithmetic", NULL, "spells out modf, frexp, isnan, carries and the like"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = lower_arithmetic,
};
