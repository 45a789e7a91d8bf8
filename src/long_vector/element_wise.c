/* Instructions that do the same to each component. */
#include "long_vector/operations.h"

enum { MAX_OPERANDS = 6 };

/* IAddCarry, ModfStruct and their like give a struct of two vectors. */
static bool has_two_results(const ir_module *m, const ir_inst *inst)
{
    return ir_op_of(m, inst->type) == SpvOpTypeStruct && ir_member_count(m, inst->type) == 2 &&
           lv_is_vector_type(m, ir_member_type(m, inst->type, 0)) &&
           lv_is_vector_type(m, ir_member_type(m, inst->type, 1));
}

bool lv_is_element_wise(const lowering *c)
{
    const ir_module *m = c->m;
    const ir_inst *inst = c->inst;
    grammar_class class = ir_class(inst);
    bool is_long = c->dialect == VECTORS_LONG;
    if (inst->count > MAX_OPERANDS)
        return false;
    if (has_two_results(m, inst))
        return is_long && (class == GRAMMAR_CLASS_ARITHMETIC || ir_ext_set_of(m, inst) == IR_SET_GLSL);
    if (!lv_is_vector_type(m, inst->type) || inst->op == SpvOpMatrixTimesVector ||
        inst->op == SpvOpVectorTimesMatrix)
        return false;
    if (inst->op == SpvOpExtInst)
        return ir_glsl_has(m, inst, IR_OP_COMPONENTWISE);
    if (inst->op == SpvOpBitcast)
        return lv_is_any_vector(m, ir_source(inst)) &&
               ir_width(m, ir_type_of(m, ir_source(inst))) == ir_width(m, inst->type);
    if (is_long &&
        (class == GRAMMAR_CLASS_RELATIONAL || class == GRAMMAR_CLASS_GROUP || inst->op == SpvOpExpectKHR))
        return true;
    return class == GRAMMAR_CLASS_ARITHMETIC || class == GRAMMAR_CLASS_BIT || inst->op == SpvOpSelect ||
           inst->op == SpvOpCopyObject || class == GRAMMAR_CLASS_CONVERSION ||
           class == GRAMMAR_CLASS_DERIVATIVE;
}

/* The instruction being lowered, on the scalars in `ops`. */
static ir_id emit_scalar(lowering *c, ir_id type, uint32_t *ops)
{
    const ir_inst *inst = c->inst;
    /* Drivers that never meet these in f16 crash on them, and f32 is at least as precise. */
    bool in_f32 = ir_glsl_has(c->m, inst, IR_OP_TRANSCENDENTAL) && ir_width(c->m, type) == 16;
    for (uint32_t i = 2; in_f32 && i < inst->count; i++)
        ops[i] = lv_to_f32(c, ops[i]);
    SpvOp op = inst->op == SpvOpVectorTimesScalar ? SpvOpFMul : (SpvOp)inst->op;
    ir_id value = ir_emit(&c->b, op, in_f32 ? c->f32 : type, ops, inst->count);
    ir_copy_decorations(c->m, inst->id, value);
    return in_f32 ? lv_unary(c, SpvOpFConvert, type, value) : value;
}

/* A group instruction's ordinary vector is a mask of lanes. */
static bool is_taken_apart(const ir_module *m, const ir_inst *inst, uint32_t operand)
{
    return ir_is_id(inst, operand) &&
           (ir_class(inst) == GRAMMAR_CLASS_GROUP ? lv_is_vector(m, inst->ops[operand])
                                                  : lv_is_any_vector(m, inst->ops[operand]));
}

static span_style style_for(lowering *c, ir_id result_type)
{
    IR_EACH_ID_OPERAND(i, c->inst)
        if (lv_is_vector(c->m, c->inst->ops[i]) &&
            type_has(c->m, ir_scalar_type(c->m, ir_type_of(c->m, c->inst->ops[i])), TYPE_IS_STORAGE))
            return span_style_of(c->m, ir_type_of(c->m, c->inst->ops[i]));
    return span_style_of(c->m, result_type);
}

static ir_id emit_element(lowering *c, ir_id type, const elements *operands, quantity index)
{
    uint32_t ops[MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < c->inst->count; i++)
        ops[i] = operands[i].type ? elements_get(c, &operands[i], index) : c->inst->ops[i];
    return emit_scalar(c, type, ops);
}

static void lower_two_results(lowering *c, const elements *operands, span_style style)
{
    const ir_id *types = ir_def(c->m, c->inst->type)->ops;
    elements results[2];
    for (uint32_t i = 0; i < 2; i++)
        results[i] = elements_of_type(c, types[i], style != SPAN_STRAIGHT);
    ir_id pair_type = ir_intern(c->m, SpvOpTypeStruct, 0, WORDS(results[0].type, results[1].type));
    for (span s = span_over(results[0].length, 1, style); span_next(c, &s);) {
        ir_id pair = emit_element(c, pair_type, operands, s.at);
        for (uint32_t i = 0; i < 2; i++)
            elements_set(c, &results[i], s.at, lv_extract(c, pair, i));
    }
    ir_id first = elements_whole(c, &results[0], types[0]);
    lv_replace(c, lv_binary(c, SpvOpCompositeConstruct, c->inst->type, first,
                            elements_whole(c, &results[1], types[1])));
}

bool lv_lower_element_wise(lowering *c)
{
    const ir_inst *inst = c->inst;
    ir_id type = has_two_results(c->m, inst) ? ir_member_type(c->m, inst->type, 0) : inst->type;
    quantity length = quantity_length(c->m, type);
    span_style style = style_for(c, type);
    elements operands[MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < inst->count; i++) {
        if (!is_taken_apart(c->m, inst, i))
            continue;
        if (!lv_check_length(c, length, inst->ops[i]))
            return false;
        operands[i] = elements_of(c, inst->ops[i], style != SPAN_STRAIGHT);
    }
    if (type != inst->type) {
        lower_two_results(c, operands, style);
        return true;
    }
    elements result = elements_of_result(c, style != SPAN_STRAIGHT);
    for (span s = span_over(length, 1, style); span_next(c, &s);)
        elements_set(c, &result, s.at, emit_element(c, result.type, operands, s.at));
    elements_finish(c, &result);
    return true;
}
