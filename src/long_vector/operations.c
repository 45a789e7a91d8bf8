/* Sorts the instructions on vectors by kind, and lowers loads and stores. */
#include "long_vector/operations.h"

#include "long_vector/steps.h"

bool lv_is_any_vector(const ir_module *m, ir_id value)
{
    return lv_is_vector(m, value) || ir_op_of(m, ir_type_of(m, value)) == SpvOpTypeVector;
}

bool lv_check_length(lowering *c, quantity length, ir_id operand)
{
    quantity other = quantity_length(c->m, ir_type_of(c->m, operand));
    if (length.id || other.id || length.constant == other.constant)
        return true;
    return LV_REFUSE(c, "%s has %u components, but needs %u", ir_id_text(c->m, operand), other.constant,
                     length.constant);
}

/* A store of a long vector that is in memory or is a splat becomes a loop: see elements.c. */
static bool lower_plain_store(lowering *c)
{
    ir_id value = ir_stored_value(c->inst);
    quantity length = quantity_length(c->m, ir_type_of(c->m, value));
    if (span_style_of(c->m, ir_type_of(c->m, value)) == SPAN_STRAIGHT || c->inst->count != 2 ||
        ir_pointee_of(c->m, ir_pointer(c->inst)) != ir_type_of(c->m, value) ||
        !(lv_splat_value(c, value) || lv_memory_holding(c, value)))
        return true;
    elements from = elements_of(c, value, true);
    elements_copy(c, &(elements){.length = length, .pointer = ir_pointer(c->inst)}, &from, SPAN_LOOP);
    ir_remove(c->m, c->inst);
    return true;
}

/* Without the capability to compute with 8 or 16 bits, a vector of them may be loaded and stored, but an
 * array may not. */
static bool is_only_stored(ir_module *m, ir_id type)
{
    return lv_is_vector_type(m, type) && type_has(m, ir_scalar_type(m, type), TYPE_IS_STORAGE);
}

static bool access_each_component(lowering *c)
{
    const ir_inst *inst = c->inst;
    bool is_store = inst->op == SpvOpStore;
    elements e = is_store ? elements_of(c, ir_stored_value(inst), false) : elements_of_result(c, false);
    uint32_t *ops = arena_copy(&c->scratch, inst->ops, inst->count, sizeof *ops);
    uint32_t mask = 1 + is_store;
    if (ir_word(inst, mask) & SpvMemoryAccessAlignedMask)
        ops[mask + 1] = lv_min(ops[mask + 1], ir_width(c->m, e.type) / 8);
    for (uint32_t i = 0; i < e.length.constant; i++) {
        ops[IR_POINTER] = ir_access_chain(&c->b, ir_pointer(inst), WORDS(ir_const_u32(c->m, i)));
        ir_copy_decoration(c->m, ir_pointer(inst), ops[IR_POINTER], SpvDecorationNonUniform);
        if (is_store)
            ops[IR_STORED_VALUE] = elements_get(c, &e, quantity_fixed(i));
        ir_id value = ir_emit(&c->b, (SpvOp)inst->op, is_store ? 0 : e.type, ops, inst->count);
        if (!is_store)
            elements_set(c, &e, quantity_fixed(i), value);
    }
    if (is_store)
        ir_remove(c->m, c->inst);
    else
        elements_finish(c, &e);
    return true;
}

/* Whatever takes a scalar takes a vector of one component too, such as the coordinate of an image. */
static bool unwrap_single_components(lowering *c)
{
    ir_inst *inst = c->inst;
    if (c->dialect != VECTORS_LONG || lv_is_vector_type(c->m, inst->type))
        return false;
    IR_EACH_ID_OPERAND(i, inst) {
        if (!lv_is_vector(c->m, inst->ops[i]))
            continue;
        if (quantity_length(c->m, ir_type_of(c->m, inst->ops[i])).constant != 1)
            return false;
        ir_set_operand(c->m, inst, i, lv_extract(c, inst->ops[i], 0));
    }
    return true;
}

bool lv_lower_operation(lowering *c)
{
    const ir_inst *inst = c->inst;
    switch (inst->op) {
    case SpvOpLoad:
        return !is_only_stored(c->m, inst->type) || access_each_component(c);
    case SpvOpCopyObject:
        return !is_only_stored(c->m, inst->type) || lv_lower_element_wise(c);
    case SpvOpPhi:
    case SpvOpUndef:
    case SpvOpCopyLogical:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpVariable:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
        return true;
    case SpvOpStore:
        return is_only_stored(c->m, ir_type_of(c->m, ir_stored_value(inst))) ? access_each_component(c)
                                                                             : lower_plain_store(c);
    case SpvOpCompositeConstructReplicateEXT:
        return lv_lower_replicate(c);
    case SpvOpCompositeConstruct:
        return lv_lower_construct(c);
    case SpvOpVectorShuffle:
        return lv_lower_shuffle(c);
    case SpvOpBitcast:
        return lv_is_element_wise(c) ? lv_lower_element_wise(c) : lv_lower_bitcast(c);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        if (lv_is_vector(c->m, ir_composite(inst)))
            return lv_lower_dynamic_access(c);
        break;
    case SpvOpSelect:
        if (c->m->version >= SPIRV_VERSION(1, 4) && !lv_is_any_vector(c->m, ir_condition(inst)))
            return true;
        break;
    default:
        if (ir_is_debug(c->m, inst) || ir_ext_set_of(c->m, inst) == IR_SET_NON_SEMANTIC)
            return true;
        break;
    }
    if (lv_is_reduction(c))
        return lv_lower_reduction(c);
    if (lv_is_element_wise(c))
        return lv_lower_element_wise(c);
    if (unwrap_single_components(c))
        return true;
    if (c->dialect == VECTORS_LONG)
        LV_REFUSE(c, "this %s has no form without long vectors", grammar_op_name(inst->op));
    else
        LV_REFUSE(c, "SPV_NV_cooperative_vector does not allow this %s on cooperative vectors",
                  grammar_op_name(inst->op));
    return diag_hint(c->m->diag, "apply it to each component in the shader");
}
