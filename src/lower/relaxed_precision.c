/* Lets float arithmetic be done at RelaxedPrecision, and does it in 16 bits for a device that ignores the
 * decoration.
 *
 *   Before:  %r = OpFMul %float %a %b      After:  %h = OpFMul %half (OpFConvert %a) (OpFConvert %b)
 *            with RelaxedPrecision                 %r = OpFConvert %float %h
 *
 * Leaves: variables, phis, parameters and comparisons, which keep 32 bits. */
#include "analysis/decorations.h"
#include "analysis/type_facts.h"
#include "transform/mixed_precision.h"
#include "transform/pass.h"

static bool is_of_floats(const ir_module *m, ir_id type)
{
    ir_id column = ir_op_of(m, type) == SpvOpTypeMatrix ? ir_member_type(m, type, 0) : type;
    ir_id scalar = ir_op_of(m, column) == SpvOpTypeVector ? ir_scalar_type(m, column) : column;
    return ir_op_of(m, scalar) == SpvOpTypeFloat && ir_width(m, scalar) == 32;
}

static bool is_arithmetic(const ir_module *m, const ir_inst *inst)
{
    return ir_op_has(inst->op, IR_OP_RELAXABLE) || ir_glsl_has(m, inst, IR_OP_RELAXABLE);
}

static bool relax(ir_module *m, ir_inst *inst)
{
    bool moves_value = inst->op == SpvOpLoad || inst->op == SpvOpPhi || inst->op == SpvOpFConvert ||
                       (ir_class(inst) == GRAMMAR_CLASS_IMAGE && inst->op != SpvOpImageQueryLod);
    bool is_relaxable = ir_op_has(inst->op, IR_OP_COMPARISON)
                            ? is_of_floats(m, ir_type_of(m, ir_left(inst)))
                            : is_of_floats(m, inst->type) && (moves_value || is_arithmetic(m, inst));
    if (!is_relaxable || is_relaxed(m, inst->id))
        return false;
    ir_decorate(m, inst->id, SpvDecorationRelaxedPrecision, NULL, 0);
    return true;
}

static void relax_float_ops(pass_context *c)
{
    ir_rewrite_insts(c->m, relax);
    IR_EACH_FUNCTION(function, c->m)
        if (function->first)
            separate_precisions(c, function);
}

static ir_id half_type(ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    if (def->op == SpvOpTypeFloat)
        return ir_type_float(m, 16);
    return ir_intern(m, (SpvOp)def->op, 0, WORDS(half_type(m, ir_element_type(def)), ir_literal_length(def)));
}

static ir_id convert(ir_builder *b, ir_id value, ir_id type)
{
    if (ir_op_of(b->m, type) != SpvOpTypeMatrix)
        return IR_EMIT(b, SpvOpFConvert, type, value);
    ir_id columns[4];
    uint32_t count = ir_member_count(b->m, type);
    for (uint32_t i = 0; i < count; i++)
        columns[i] = convert(b, ir_extract(b, value, &i, 1), ir_member_type(b->m, type, 0));
    return ir_construct(b, type, columns, count);
}

static bool can_be_halved(const ir_module *m, const ir_inst *inst)
{
    if (!is_of_floats(m, inst->type) || !is_arithmetic(m, inst) || !is_relaxed(m, inst->id))
        return false;
    IR_EACH_ID_OPERAND(i, inst) {
        ir_id type = ir_type_of(m, inst->ops[i]);
        if (is_aggregate(m, type) || ir_op_of(m, type) == SpvOpTypeCooperativeMatrixKHR ||
            ir_op_of(m, type) == SpvOpTypeCooperativeVectorNV)
            return false;
    }
    return true;
}

/* `marks` has the 16-bit value of each 32-bit one that was made from it. */
static void halve(pass_context *c, ir_inst *inst)
{
    ir_module *m = c->m;
    ir_add_capability(m, SpvCapabilityFloat16);
    ir_builder b = ir_before(m, inst);
    uint32_t *ops = arena_copy(&c->scratch, inst->ops, inst->count, sizeof *ops);
    IR_EACH_ID_OPERAND(i, inst)
        if (is_of_floats(m, ir_type_of(m, ops[i])))
            ops[i] = pass_mark(c, ops[i]) ? pass_mark(c, ops[i])
                                          : convert(&b, ops[i], half_type(m, ir_type_of(m, ops[i])));
    ir_id half = ir_emit(&b, (SpvOp)inst->op, half_type(m, inst->type), ops, inst->count);
    ir_undecorate(m, inst->id, SpvDecorationRelaxedPrecision);
    ir_copy_annotations(m, inst->id, half);
    ir_id full = convert(&b, half, inst->type);
    pass_set_mark(c, full, half);
    ir_replace(m, inst, full);
    m->rewrites++;
}

static void convert_to_half(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_FUNCTION(function, m)
        IR_EACH_BLOCK(block, function)
            IR_EACH_SAFE(inst, &block->insts) {
                if (can_be_halved(m, inst))
                    halve(c, inst);
                else if (is_of_floats(m, inst->type))
                    ir_undecorate(m, inst->id, SpvDecorationRelaxedPrecision);
            }
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (global->type)
            ir_undecorate(m, global->id, SpvDecorationRelaxedPrecision);
}

static const pass_option relax_flag = {
    {"relax-float-ops", NULL, "mark all 32-bit float arithmetic RelaxedPrecision"},
    .role = OPTION_RUNS_IN_ORDER};
static const pass_option half_flag = {
    {"convert-relaxed-to-half", NULL, "do RelaxedPrecision arithmetic in 16 bits"},
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_relax_float_ops = {
    {"relax-float-ops", NULL, "marks 32-bit float arithmetic RelaxedPrecision"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&relax_flag),
    .applies = is_shader,
    .run = relax_float_ops,
};

const pass pass_convert_relaxed_to_half = {
    {"convert-relaxed-to-half", NULL, "does RelaxedPrecision arithmetic in 16 bits"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&half_flag),
    .applies = is_shader,
    .run = convert_to_half,
};
