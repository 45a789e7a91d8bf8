/* The arithmetic helpers of webgpu.h. */
#include "lower/webgpu/webgpu.h"

ir_id shaped_like(ir_module *m, ir_id type, ir_id scalar)
{
    return ir_type_vector(m, scalar, ir_component_count(m, type));
}

ir_id as_type(ir_builder *b, ir_id value, ir_id type)
{
    return ir_type_of(b->m, value) == type ? value : IR_EMIT(b, SpvOpBitcast, type, value);
}

ir_id as_unsigned(ir_builder *b, ir_id value)
{
    return as_type(b, value, shaped_like(b->m, ir_type_of(b->m, value), ir_type_u32(b->m)));
}

ir_id binary(ir_builder *b, SpvOp op, ir_id left, ir_id right)
{
    ir_id type = ir_type_of(b->m, left);
    if (ir_op_has(op, IR_OP_COMPARISON))
        type = shaped_like(b->m, type, ir_type_bool(b->m));
    return IR_EMIT(b, op, type, left, right);
}

ir_id with_constant(ir_builder *b, SpvOp op, ir_id left, uint64_t bits)
{
    return binary(b, op, left, ir_const_bits(b->m, ir_type_of(b->m, left), bits));
}

ir_id choose(ir_builder *b, ir_id condition, ir_id if_true, ir_id if_false)
{
    return IR_EMIT(b, SpvOpSelect, ir_type_of(b->m, if_true), condition, if_true, if_false);
}

ir_id with_float_width(ir_builder *b, ir_id value, uint32_t width)
{
    ir_id type = ir_type_of(b->m, value);
    if (ir_width(b->m, type) == width)
        return value;
    return IR_EMIT(b, SpvOpFConvert, shaped_like(b->m, type, ir_type_float(b->m, width)), value);
}

ir_id unpack_halves(ir_builder *b, ir_id word)
{
    ir_add_capability(b->m, SpvCapabilityFloat16);
    ir_id bits = as_unsigned(b, word), pair = ir_type_vector(b->m, ir_type_float(b->m, 32), 2);
    return with_float_width(b, ir_emit_glsl(b, GLSLstd450UnpackHalf2x16, pair, &bits, 1), 16);
}

ir_id pack_halves(ir_builder *b, ir_id halves)
{
    ir_add_capability(b->m, SpvCapabilityFloat16);
    ir_id pair = with_float_width(b, halves, 32);
    return ir_emit_glsl(b, GLSLstd450PackHalf2x16, ir_type_u32(b->m), &pair, 1);
}

bool is_non_finite(const ir_module *m, const ir_inst *constant)
{
    if ((constant->op != SpvOpConstant && constant->op != SpvOpSpecConstant) ||
        ir_op_of(m, constant->type) != SpvOpTypeFloat)
        return false;
    uint32_t width = ir_width(m, constant->type), exponent = width == 16 ? 0x7C00 : 0x7F800000;
    return (width == 16 || width == 32) && (constant->ops[0] & exponent) == exponent;
}

ir_id at_run_time(ir_builder *b, ir_id constant)
{
    ir_id local = ir_add_local(b->m, b->block->function, ir_type_of(b->m, constant));
    ir_store(b, local, constant);
    return ir_load(b, local);
}

bool is_zero(const ir_module *m, ir_id value)
{
    const ir_inst *def = ir_def(m, value);
    uint64_t bits = 1;
    ir_const_value(m, value, &bits);
    bool is_all_zero = def->op == SpvOpConstantComposite;
    for (uint32_t i = 0; is_all_zero && i < def->count; i++)
        is_all_zero = is_zero(m, def->ops[i]);
    return is_all_zero || !bits || def->op == SpvOpConstantNull;
}
