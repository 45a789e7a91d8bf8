/* Hides from a translator the constant operands that WGSL makes an error when the shader is created, although
 * SPIR-V only leaves the result undefined, or defines it.
 *
 *   Before:  smoothstep(1.0, 0.0, x)      After:  float edge = 1.0;  smoothstep(edge, 0.0, x)
 *
 * These are a zero divisor, a shift or an index past the end, bounds in the wrong order, and a function of
 * constants that may overflow or be outside its domain. `marks` has the values that are made from constants
 * alone.
 *
 * Where a module has an overridable constant, naga evaluates all such values anew for each pipeline, and its
 * result may then be invalid. So there no instruction keeps only constant operands. */
#include "lower/webgpu/webgpu.h"

static bool is_constant_expression(const pass_context *c, ir_id id)
{
    const ir_inst *def = ir_def(c->m, id);
    return pass_mark(c, id) || ir_is_constant(def) || def->op == SpvOpUndef;
}

/* False where the bits are not known now. */
static bool component_of(const ir_module *m, ir_id value, uint32_t i, uint64_t *bits)
{
    const ir_inst *def = ir_def(m, value);
    *bits = 0;
    return def->op == SpvOpConstantNull ||
           ir_const_value(m, def->op == SpvOpConstantComposite ? ir_word(def, i) : value, bits);
}

static bool is_within(const ir_module *m, ir_id value, uint64_t least, uint64_t most)
{
    uint64_t bits;
    for (uint32_t i = 0; i < ir_component_count(m, ir_type_of(m, value)); i++)
        if (!component_of(m, value, i, &bits) || bits < least || bits > most)
            return false;
    return true;
}

/* A key that sorts as the number does. */
static int64_t order_of(const ir_module *m, ir_id type, uint64_t bits, bool is_signed)
{
    uint64_t sign = (uint64_t)1 << (ir_width(m, type) - 1);
    int64_t size = (int64_t)(bits & (sign - 1));
    if (ir_op_of(m, ir_scalar_type(m, type)) == SpvOpTypeFloat)
        return bits & sign ? -size : size;
    return is_signed && bits & sign ? size - (int64_t)(sign - 1) - 1 : (int64_t)bits;
}

static bool is_ascending(const ir_module *m, ir_id low, ir_id high, bool is_signed)
{
    ir_id type = ir_type_of(m, low);
    uint64_t x, y;
    for (uint32_t i = 0; i < ir_component_count(m, type); i++)
        if (!ir_width(m, type) || !component_of(m, low, i, &x) || !component_of(m, high, i, &y) ||
            order_of(m, type, x, is_signed) >= order_of(m, type, y, is_signed))
            return false;
    return true;
}

static void hide(pass_context *c, ir_inst *inst, uint32_t i)
{
    ir_builder b = ir_before(c->m, inst);
    ir_set_operand(c->m, inst, i, at_run_time(&b, inst->ops[i]));
    c->m->rewrites++;
}

static void hide_unless_within(pass_context *c, ir_inst *inst, uint32_t i, uint64_t least, uint64_t most)
{
    if (is_constant_expression(c, inst->ops[i]) && !is_within(c->m, inst->ops[i], least, most))
        hide(c, inst, i);
}

static void hide_indices(pass_context *c, ir_inst *chain)
{
    ir_module *m = c->m;
    ir_id type = ir_pointee_of(m, ir_base(chain));
    for (uint32_t i = IR_CHAIN_INDEX; i < chain->count; i++) {
        uint32_t count = ir_member_count(m, type);
        if (ir_op_of(m, type) != SpvOpTypeStruct)
            hide_unless_within(c, chain, i, 0, count ? count - 1 : INT32_MAX);
        type = ir_indexed_type(m, type, chain->ops[i]);
    }
}

static void hide_bit_field(pass_context *c, ir_inst *inst)
{
    uint32_t last = inst->count - 1U, offset = 0;
    if (is_constant_expression(c, inst->ops[last - 1]))
        hide_unless_within(c, inst, last,
                           !ir_const_u32_value(c->m, inst->ops[last - 1], &offset) || offset > 32 ? 33 : 0,
                           32 - offset);
}

static void hide_arguments(pass_context *c, ir_inst *inst)
{
    uint32_t op = ir_ext_opcode(inst), low = IR_EXT_ARGUMENT + (op != GLSLstd450SmoothStep);
    bool has_bounds = op == GLSLstd450SmoothStep || op == GLSLstd450FClamp || op == GLSLstd450NClamp ||
                      op == GLSLstd450UClamp || op == GLSLstd450SClamp;
    if (has_bounds && is_constant_expression(c, inst->ops[low]) &&
        is_constant_expression(c, inst->ops[low + 1]) &&
        !is_ascending(c->m, inst->ops[low], inst->ops[low + 1], op == GLSLstd450SClamp))
        hide(c, inst, low);
    if (op == GLSLstd450Ldexp)
        hide_unless_within(c, inst, IR_EXT_SECOND_ARGUMENT, 0, 15);
}

static bool takes_only_constants(const pass_context *c, const ir_inst *inst, uint32_t first)
{
    for (uint32_t i = first; i < inst->count; i++)
        if (ir_is_id(inst, i) && !is_constant_expression(c, inst->ops[i]))
            return false;
    return true;
}

static bool cannot_fail(const ir_module *m, const ir_inst *inst)
{
    bool makes_float = ir_op_of(m, ir_scalar_type(m, inst->type)) != SpvOpTypeInt;
    /* naga makes an invalid constant of a vector that is built from constant vectors. */
    if (inst->op == SpvOpCompositeConstruct && inst->count < ir_component_count(m, inst->type))
        return false;
    if (ir_op_has(inst->op, IR_OP_COMPOSITE | IR_OP_COMPARISON) ||
        ir_op_of(m, ir_scalar_type(m, inst->type)) == SpvOpTypeBool)
        return true;
    if (inst->op == SpvOpSelect || inst->op == SpvOpCopyObject || inst->op == SpvOpFNegate)
        return true;
    if (inst->op == SpvOpConvertSToF || inst->op == SpvOpConvertUToF)
        return ir_width(m, inst->type) == 32;
    return !makes_float && inst->op != SpvOpExtInst && inst->op != SpvOpShiftLeftLogical &&
           inst->op != SpvOpSDiv && inst->op != SpvOpSRem;
}

static void hide_operands(pass_context *c, ir_inst *inst, bool has_overrides)
{
    ir_module *m = c->m;
    bool is_glsl = inst->op == SpvOpExtInst && ir_ext_set_of(m, inst) == IR_SET_GLSL;
    SpvOp op = (SpvOp)inst->op;
    if (is_glsl)
        hide_arguments(c, inst);
    else if (ir_is_access_chain(inst))
        hide_indices(c, inst);
    else if (op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpUMod || op == SpvOpSRem)
        hide_unless_within(c, inst, IR_RIGHT, 1, UINT64_MAX);
    else if (op == SpvOpShiftLeftLogical || op == SpvOpShiftRightLogical || op == SpvOpShiftRightArithmetic)
        hide_unless_within(c, inst, IR_RIGHT, 0, 31);
    else if (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic)
        hide_unless_within(c, inst, inst->count - 1U, 0,
                           ir_component_count(m, ir_type_of(m, ir_composite(inst))) - 1);
    else if (op == SpvOpBitFieldInsert || op == SpvOpBitFieldSExtract || op == SpvOpBitFieldUExtract)
        hide_bit_field(c, inst);

    uint32_t first = is_glsl ? IR_EXT_ARGUMENT : 0;
    if ((!is_glsl && !ir_op_has(op, IR_OP_PURE)) || inst->count <= first ||
        !takes_only_constants(c, inst, first))
        return;
    if (!has_overrides && cannot_fail(m, inst))
        pass_set_mark(c, inst->id, 1);
    else
        hide(c, inst, first);
}

static void hide_constants(pass_context *c)
{
    bool has_overrides = false;
    IR_EACH(global, &c->m->sections[IR_GLOBALS])
        has_overrides |= ir_is_spec_scalar(global);
    IR_EACH_IN_CODE(inst, c->m)
        if (inst->type && inst->op != SpvOpLoad)
            hide_operands(c, inst, has_overrides);
}

const pass pass_constant_expressions = {
    {"constant-expressions", NULL, "hides the constant operands that WGSL would evaluate and refuse"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = hide_constants,
};
