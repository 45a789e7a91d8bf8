/* Vulkan counts, reverses and takes fields of 32-bit integers only, unless the device has maintenance9.
 * GLSL.std.450 finds bits only in those. Other widths are made of 32-bit operations and shifts. */
#include "transform/pass.h"

/* One instruction's work, on unsigned integers with as many components as its operand. */
typedef struct {
    ir_builder b;
    ir_id wide, word; /* The operand's width, and 32 bits. */
    uint32_t width;
} bit_work;

static ir_id number(bit_work *w, ir_id type, uint64_t bits)
{
    return ir_const_bits(w->b.m, type, bits);
}

static ir_id unsigned_like(ir_module *m, ir_id type, uint32_t width)
{
    return ir_type_vector(m, ir_type_int(m, width, false), ir_component_count(m, type));
}

/* Extends with zeros, or cuts. */
static ir_id resize(bit_work *w, ir_id value, ir_id type)
{
    ir_module *m = w->b.m;
    if (ir_width(m, ir_type_of(m, value)) != ir_width(m, type))
        value = IR_EMIT(&w->b, SpvOpUConvert, unsigned_like(m, type, ir_width(m, type)), value);
    return ir_type_of(m, value) == type ? value : IR_EMIT(&w->b, SpvOpBitcast, type, value);
}

static ir_id binary(bit_work *w, SpvOp op, ir_id left, ir_id right)
{
    return IR_EMIT(&w->b, op, ir_type_of(w->b.m, left), left, right);
}

static ir_id with_number(bit_work *w, SpvOp op, ir_id left, uint64_t bits)
{
    return binary(w, op, left, number(w, ir_type_of(w->b.m, left), bits));
}

static ir_id on_word(bit_work *w, SpvOp op, ir_id value, uint32_t shift)
{
    ir_id word = resize(w, shift ? with_number(w, SpvOpShiftRightLogical, value, shift) : value, w->word);
    return IR_EMIT(&w->b, op, w->word, word);
}

static ir_id count_bits(bit_work *w, ir_id x)
{
    ir_id low = on_word(w, SpvOpBitCount, x, 0);
    return w->width < 32 ? low : binary(w, SpvOpIAdd, low, on_word(w, SpvOpBitCount, x, 32));
}

static ir_id reverse_bits(bit_work *w, ir_id x)
{
    ir_id low = on_word(w, SpvOpBitReverse, x, 0);
    if (w->width < 32)
        return with_number(w, SpvOpShiftRightLogical, low, 32 - w->width);
    ir_id top = with_number(w, SpvOpShiftLeftLogical, resize(w, low, w->wide), 32);
    return binary(w, SpvOpBitwiseOr, top, resize(w, on_word(w, SpvOpBitReverse, x, 32), w->wide));
}

/* An offset or a count, for each component. */
static ir_id spread(bit_work *w, ir_id scalar)
{
    ir_module *m = w->b.m;
    uint32_t count = ir_component_count(m, w->word);
    ir_id *components = ARENA_ARRAY(&m->arena, ir_id, count), word = resize(w, scalar, ir_type_u32(m));
    for (uint32_t i = 0; i < count; i++)
        components[i] = word;
    return count == 1 ? word : ir_construct(&w->b, w->word, components, count);
}

/* In two shifts, since the count may be the whole width. */
static ir_id low_ones(bit_work *w, ir_id count)
{
    ir_id half = with_number(w, SpvOpShiftRightLogical, count, 1), rest = binary(w, SpvOpISub, count, half);
    ir_id power = binary(w, SpvOpShiftLeftLogical, number(w, w->wide, 1), half);
    return with_number(w, SpvOpISub, binary(w, SpvOpShiftLeftLogical, power, rest), 1);
}

static ir_id bit_field(bit_work *w, const ir_inst *inst, ir_id x)
{
    ir_id offset = with_number(w, SpvOpBitwiseAnd, spread(w, inst->ops[inst->count - 2]), w->width - 1);
    ir_id ones = low_ones(w, spread(w, inst->ops[inst->count - 1]));
    if (inst->op == SpvOpBitFieldInsert) {
        ir_id inserted = binary(w, SpvOpShiftLeftLogical, resize(w, ir_right(inst), w->wide), offset);
        ir_id differences = binary(w, SpvOpBitwiseXor, x, inserted),
              mask = binary(w, SpvOpShiftLeftLogical, ones, offset);
        return binary(w, SpvOpBitwiseXor, x, binary(w, SpvOpBitwiseAnd, differences, mask));
    }
    ir_id field = binary(w, SpvOpBitwiseAnd, binary(w, SpvOpShiftRightLogical, x, offset), ones);
    if (inst->op == SpvOpBitFieldUExtract)
        return field;
    ir_id sign = binary(w, SpvOpBitwiseXor, ones, with_number(w, SpvOpShiftRightLogical, ones, 1));
    return binary(w, SpvOpISub, binary(w, SpvOpBitwiseXor, field, sign), sign);
}

/* A search of a half with no such bit gives -1. That loses both an unsigned minimum and a signed maximum, so
 * those pick the right half. */
static ir_id find_bit(bit_work *w, const ir_inst *inst, ir_id x)
{
    bool is_lowest = ir_ext_opcode(inst) == GLSLstd450FindILsb;
    if (ir_ext_opcode(inst) == GLSLstd450FindSMsb)
        x = binary(w, SpvOpBitwiseXor, x, with_number(w, SpvOpShiftRightArithmetic, x, w->width - 1));
    enum GLSLstd450 find = is_lowest ? GLSLstd450FindILsb : GLSLstd450FindUMsb;
    ir_id word = resize(w, x, w->word), found = ir_emit_glsl(&w->b, find, w->word, &word, 1);
    if (w->width > 32) {
        word = resize(w, with_number(w, SpvOpShiftRightLogical, x, 32), w->word);
        ir_id high = with_number(w, SpvOpBitwiseOr, ir_emit_glsl(&w->b, find, w->word, &word, 1), 32);
        found = ir_emit_glsl(&w->b, is_lowest ? GLSLstd450UMin : GLSLstd450SMax, w->word, WORDS(found, high));
    }
    return ir_width(w->b.m, inst->type) == 32 ? found : IR_EMIT(&w->b, SpvOpSConvert, inst->type, found);
}

static bool finds_bit(const ir_module *m, const ir_inst *inst)
{
    return ir_is_glsl(m, inst, GLSLstd450FindILsb) || ir_is_glsl(m, inst, GLSLstd450FindUMsb) ||
           ir_is_glsl(m, inst, GLSLstd450FindSMsb);
}

static bool is_core_bit_operation(const ir_inst *inst)
{
    return inst->op == SpvOpBitCount || inst->op == SpvOpBitReverse || inst->op == SpvOpBitFieldInsert ||
           inst->op == SpvOpBitFieldSExtract || inst->op == SpvOpBitFieldUExtract;
}

static void lower(ir_module *m, ir_inst *inst)
{
    ir_id operand = inst->op == SpvOpExtInst ? ir_ext_argument(inst) : ir_source(inst),
          type = ir_type_of(m, operand);
    bit_work w = {.b = ir_before(m, inst), .width = ir_width(m, type)};
    if ((w.width != 8 && w.width != 16 && w.width != 64) || ir_op_of(m, type) == SpvOpTypeCooperativeVectorNV)
        return;
    w.wide = unsigned_like(m, type, w.width);
    w.word = unsigned_like(m, type, 32);
    ir_id x = resize(&w, operand, w.wide);
    ir_id result = inst->op == SpvOpExtInst      ? find_bit(&w, inst, x)
                   : inst->op == SpvOpBitCount   ? count_bits(&w, x)
                   : inst->op == SpvOpBitReverse ? reverse_bits(&w, x)
                                                 : bit_field(&w, inst, x);
    ir_supersede(m, inst, resize(&w, result, inst->type));
    m->rewrites++;
}

static void lower_bit_operations(pass_context *c, ir_function *function)
{
    bool lowers_core = c->settings->vulkan && !c->settings->allow_wide_bit_operations;
    IR_EACH_BLOCK(block, function)
        IR_EACH_SAFE(inst, &block->insts)
            if (finds_bit(c->m, inst) || (lowers_core && is_core_bit_operation(inst)))
                lower(c->m, inst);
}

static bool applies(const pass_context *c)
{
    return is_shader(c) &&
           (ir_has_capability(c->m, SpvCapabilityInt64) || ir_has_capability(c->m, SpvCapabilityInt16) ||
            ir_has_capability(c->m, SpvCapabilityInt8));
}

const pass pass_bit_operations = {
    {"bit-operations", NULL,
     "makes bit counts, reversals, fields and searches of other widths from 32-bit ones"},
    .applies = applies,
    .run_on_function = lower_bit_operations,
};
