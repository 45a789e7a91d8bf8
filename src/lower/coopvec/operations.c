/* Element-wise operations, construction and element access. */
#include "lower/coopvec/control.h"
#include "lower/coopvec/elements.h"
#include "lower/coopvec/steps.h"

enum { MAX_OPERANDS = 6 };

static bool is_any_vector(const ir_module *m, ir_id value)
{
    return cv_is_vector(m, value) || ir_op_of(m, ir_type_of(m, value)) == SpvOpTypeVector;
}

static bool is_element_wise(const ir_module *m, const ir_inst *inst)
{
    if (!cv_is_vector_type(m, inst->type) || inst->count > MAX_OPERANDS)
        return false;
    if (inst->op == SpvOpExtInst)
        return ir_glsl_has(m, inst, IR_OP_COMPONENTWISE);
    if (inst->op == SpvOpBitcast)
        return is_any_vector(m, ir_source(inst)) &&
               ir_width(m, ir_type_of(m, ir_source(inst))) == ir_width(m, inst->type);
    if (inst->op == SpvOpMatrixTimesVector || inst->op == SpvOpVectorTimesMatrix)
        return false;
    grammar_class class = ir_class(inst);
    return class == GRAMMAR_CLASS_ARITHMETIC || class == GRAMMAR_CLASS_BIT || inst->op == SpvOpSelect ||
           class == GRAMMAR_CLASS_CONVERSION || class == GRAMMAR_CLASS_DERIVATIVE;
}

/* The instruction being lowered, on the scalars in `ops`. */
static ir_id emit_scalar(lowering *c, ir_id type, uint32_t *ops)
{
    const ir_inst *inst = c->inst;
    /* Drivers that never meet these in f16 crash on them, and f32 is at least as precise. */
    bool in_f32 = ir_glsl_has(c->m, inst, IR_OP_TRANSCENDENTAL) && ir_width(c->m, type) == 16;
    for (uint32_t i = 2; in_f32 && i < inst->count; i++)
        ops[i] = cv_to_f32(c, ops[i]);
    SpvOp op = inst->op == SpvOpVectorTimesScalar ? SpvOpFMul : (SpvOp)inst->op;
    ir_id value = ir_emit(&c->b, op, in_f32 ? c->f32 : type, ops, inst->count);
    ir_copy_decorations(c->m, inst->id, value);
    return in_f32 ? cv_unary(c, SpvOpFConvert, type, value) : value;
}

static bool check_length(lowering *c, quantity length, ir_id operand)
{
    quantity other = quantity_length(c->m, ir_type_of(c->m, operand));
    if (length.id || other.id || length.constant == other.constant)
        return true;
    return CV_REFUSE(c, "%s has %u components, but needs %u", ir_id_text(c->m, operand), other.constant,
                     length.constant);
}

static bool lower_element_wise(lowering *c)
{
    const ir_inst *inst = c->inst;
    quantity length = quantity_length(c->m, inst->type);
    span_style style = span_style_of(c->m, inst->type);
    elements operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < inst->count; i++) {
        operands[i] = (elements){0};
        if (!ir_is_id(inst, i) || !is_any_vector(c->m, inst->ops[i]))
            continue;
        if (!check_length(c, length, inst->ops[i]))
            return false;
        operands[i] = elements_of(c, inst->ops[i], style != SPAN_STRAIGHT);
    }

    elements result = elements_of_result(c, style != SPAN_STRAIGHT);
    for (span s = span_over(length, 1, style); span_next(c, &s);) {
        uint32_t ops[MAX_OPERANDS];
        for (uint32_t i = 0; i < inst->count; i++)
            ops[i] = operands[i].type ? elements_get(c, &operands[i], s.at) : inst->ops[i];
        elements_set(c, &result, s.at, emit_scalar(c, result.type, ops));
    }
    elements_finish(c, &result);
    return true;
}

static void copy_elements(lowering *c, const elements *to, const elements *from, span_style style)
{
    for (span s = span_over(to->length, 1, style); span_next(c, &s);)
        elements_set(c, to, s.at, elements_get(c, from, s.at));
}

static bool lower_replicate(lowering *c)
{
    quantity length = quantity_length(c->m, c->inst->type);
    if (!length.id && !length.constant) { /* A cooperative matrix, which is constructed from one value. */
        ir_rewrite(c->m, c->inst, SpvOpCompositeConstruct, c->inst->type, c->inst->ops, 1);
    } else if (!ir_first_use(c->m, c->inst->id)) {
        ir_remove(c->m, c->inst);
    } else {
        bool is_struct = ir_op_of(c->m, c->inst->type) == SpvOpTypeStruct;
        span_style style = is_struct ? SPAN_STRAIGHT : span_style_of(c->m, c->inst->type);
        elements result = elements_of_result(c, style != SPAN_STRAIGHT);
        copy_elements(c, &result, &(elements){.splat = ir_source(c->inst)}, style);
        elements_finish(c, &result);
    }
    return true;
}

/* A store of a long vector that is in memory or is a splat becomes a loop: see elements.c. */
static bool lower_plain_store(lowering *c)
{
    ir_id value = ir_stored_value(c->inst);
    quantity length = quantity_length(c->m, ir_type_of(c->m, value));
    bool is_splat = ir_is_replicate(ir_def(c->m, value)) || ir_op_of(c->m, value) == SpvOpConstantNull;
    if (span_style_of(c->m, ir_type_of(c->m, value)) == SPAN_STRAIGHT || c->inst->count != 2 ||
        ir_pointee_of(c->m, ir_pointer(c->inst)) != ir_type_of(c->m, value) ||
        !(is_splat || cv_memory_holding(c, value)))
        return true;
    elements from = elements_of(c, value, true);
    copy_elements(c, &(elements){.length = length, .pointer = ir_pointer(c->inst)}, &from, SPAN_LOOP);
    ir_remove(c->m, c->inst);
    return true;
}

static bool lower_dynamic_access(lowering *c)
{
    const ir_inst *inst = c->inst;
    ir_id vector = ir_composite(inst);
    quantity index = {cv_to_u32(c, inst->ops[inst->count - 1], false), 1, 0};
    if (inst->op == SpvOpVectorExtractDynamic) {
        elements source = elements_of(c, vector, true);
        cv_replace(c, elements_get(c, &source, index));
        return true;
    }
    elements copy = {.pointer = ir_add_local(c->m, ir_function_of(inst), ir_type_of(c->m, vector))};
    ir_store(&c->b, copy.pointer, vector);
    elements_set(c, &copy, index, ir_dynamic_component(inst));
    cv_replace(c, ir_load(&c->b, copy.pointer));
    return true;
}

/* Appends the scalars of a scalar or of any vector. */
static bool flatten(lowering *c, ir_id value, u32_vec *scalars)
{
    if (!is_any_vector(c->m, value)) {
        VEC_PUSH(&c->scratch, scalars, value);
        return true;
    }
    elements e = elements_of(c, value, false);
    if (e.length.id) {
        CV_REFUSE(c, "%s has a specialized length, so its components cannot be listed",
                  ir_id_text(c->m, value));
        return diag_hint(c->m->diag, "freeze the length with --spec-const");
    }
    if (scalars->count > MAX_VECTOR_LENGTH)
        return ir_error(c->m, DIAG_LIMIT, c->inst, "the operands are past the limit of %d components",
                        MAX_VECTOR_LENGTH);
    for (uint32_t i = 0; i < e.length.constant; i++) {
        ir_id scalar = elements_get(c, &e, quantity_fixed(i));
        VEC_PUSH(&c->scratch, scalars, scalar);
    }
    return true;
}

static bool lower_construct(lowering *c)
{
    const ir_inst *inst = c->inst;
    bool has_vector = false;
    for (uint32_t i = 0; i < inst->count; i++)
        has_vector |= is_any_vector(c->m, inst->ops[i]);
    if (!has_vector || !is_any_vector(c->m, inst->id))
        return true;
    u32_vec scalars = {0};
    for (uint32_t i = 0; i < inst->count; i++)
        if (!flatten(c, inst->ops[i], &scalars))
            return false;
    ir_rewrite(c->m, c->inst, SpvOpCompositeConstruct, inst->type, scalars.items, scalars.count);
    return true;
}

static bool lower_shuffle(lowering *c)
{
    const ir_inst *inst = c->inst;
    u32_vec sources = {0};
    if (!flatten(c, ir_left(inst), &sources) || !flatten(c, ir_right(inst), &sources))
        return false;
    u32_vec scalars = {0};
    for (uint32_t i = 2; i < inst->count; i++) {
        ir_id scalar = inst->ops[i] < sources.count ? sources.items[inst->ops[i]]
                                                    : ir_undef(c->m, ir_scalar_type(c->m, inst->type));
        VEC_PUSH(&c->scratch, &scalars, scalar);
    }
    ir_rewrite(c->m, c->inst, SpvOpCompositeConstruct, inst->type, scalars.items, scalars.count);
    return true;
}

static bool lower_dot(lowering *c)
{
    const ir_inst *inst = c->inst;
    if (!is_any_vector(c->m, ir_left(inst)) || !is_any_vector(c->m, ir_right(inst)))
        return CV_REFUSE(c, "a dot product needs two vectors");
    quantity length = quantity_length(c->m, ir_type_of(c->m, ir_left(inst)));
    if (!check_length(c, length, ir_right(inst)))
        return false;
    span_style style = span_style_of(c->m, ir_type_of(c->m, ir_left(inst)));
    elements a = elements_of(c, ir_left(inst), style != SPAN_STRAIGHT);
    elements b = elements_of(c, ir_right(inst), style != SPAN_STRAIGHT);
    quantity only = quantity_fixed(0);
    elements sum = elements_make(c, inst->type, quantity_fixed(1), style != SPAN_STRAIGHT);
    elements_set(c, &sum, only, ir_const_null(c->m, inst->type));
    for (span s = span_over(length, 1, style); span_next(c, &s);) {
        ir_id x = elements_get(c, &a, s.at);
        ir_id product = cv_binary(c, SpvOpFMul, inst->type, x, elements_get(c, &b, s.at));
        ir_id total = cv_binary(c, SpvOpFAdd, inst->type, elements_get(c, &sum, only), product);
        ir_copy_decorations(c->m, inst->id, product);
        ir_copy_decorations(c->m, inst->id, total);
        elements_set(c, &sum, only, total);
    }
    cv_replace(c, elements_get(c, &sum, only));
    return true;
}

bool cv_lower_operation(lowering *c)
{
    const ir_inst *inst = c->inst;
    switch (inst->op) {
    case SpvOpLoad:
    case SpvOpPhi:
    case SpvOpUndef:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpVariable:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
        return true;
    case SpvOpStore:
        return lower_plain_store(c);
    case SpvOpCompositeConstructReplicateEXT:
        return lower_replicate(c);
    case SpvOpCompositeConstruct:
        return lower_construct(c);
    case SpvOpVectorShuffle:
        return lower_shuffle(c);
    case SpvOpDot:
        return lower_dot(c);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        if (cv_is_vector(c->m, ir_composite(inst)))
            return lower_dynamic_access(c);
        break;
    case SpvOpSelect:
        if (c->m->version >= SPIRV_VERSION(1, 4) && !is_any_vector(c->m, ir_condition(inst)))
            return true;
        break;
    default:
        if (ir_is_debug(c->m, inst) || ir_ext_set_of(c->m, inst) == IR_SET_NON_SEMANTIC)
            return true;
        break;
    }
    if (is_element_wise(c->m, inst))
        return lower_element_wise(c);
    CV_REFUSE(c, "SPV_NV_cooperative_vector does not allow this %s on cooperative vectors",
              grammar_op_name(inst->op));
    return diag_hint(c->m->diag, "apply it to each component in the shader");
}
