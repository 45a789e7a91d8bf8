/* Instructions that move components, or their bits. */
#include "long_vector/operations.h"
#include "long_vector/words.h"

bool lv_lower_replicate(lowering *c)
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
        elements_copy(c, &result, &(elements){.splat = ir_source(c->inst)}, style);
        elements_finish(c, &result);
    }
    return true;
}

bool lv_lower_dynamic_access(lowering *c)
{
    const ir_inst *inst = c->inst;
    ir_id vector = ir_composite(inst);
    quantity index = {lv_to_u32(c, inst->ops[inst->count - 1], false), 1, 0};
    if (inst->op == SpvOpVectorExtractDynamic) {
        elements source = elements_of(c, vector, true);
        lv_replace(c, elements_get(c, &source, index));
        return true;
    }
    elements copy = {.pointer = ir_add_local(c->m, ir_function_of(inst), ir_type_of(c->m, vector))};
    ir_store(&c->b, copy.pointer, vector);
    elements_set(c, &copy, index, ir_dynamic_component(inst));
    lv_replace(c, ir_load(&c->b, copy.pointer));
    return true;
}

/* Appends the scalars of a scalar or of any vector. */
static bool flatten(lowering *c, ir_id value, u32_vec *scalars)
{
    if (!lv_is_any_vector(c->m, value)) {
        VEC_PUSH(&c->scratch, scalars, value);
        return true;
    }
    elements e = elements_of(c, value, false);
    if (e.length.id) {
        LV_REFUSE(c, "%s has a specialized length, so its components cannot be listed",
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

bool lv_lower_construct(lowering *c)
{
    const ir_inst *inst = c->inst;
    bool has_vector = false;
    for (uint32_t i = 0; i < inst->count; i++)
        has_vector |= lv_is_any_vector(c->m, inst->ops[i]);
    if (!has_vector || !lv_is_any_vector(c->m, inst->id))
        return true;
    u32_vec scalars = {0};
    for (uint32_t i = 0; i < inst->count; i++)
        if (!flatten(c, inst->ops[i], &scalars))
            return false;
    ir_rewrite(c->m, c->inst, SpvOpCompositeConstruct, inst->type, scalars.items, scalars.count);
    return true;
}

bool lv_lower_shuffle(lowering *c)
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

bool lv_lower_bitcast(lowering *c)
{
    const ir_inst *inst = c->inst;
    ir_id type = ir_scalar_type(c->m, inst->type);
    u32_vec scalars = {0};
    if (!flatten(c, ir_source(inst), &scalars))
        return false;
    ir_id from = ir_type_of(c->m, scalars.items[0]);
    if (ir_is_pointer(c->m, from))
        scalars.items[0] = lv_bitcast(c, ir_type_int(c->m, 64, false), scalars.items[0]);
    ir_id number = ir_is_pointer(c->m, type) ? ir_type_int(c->m, 64, false) : type;
    uint32_t bits = scalars.count * ir_width(c->m, ir_type_of(c->m, scalars.items[0]));
    uint32_t count = type == inst->type ? 1 : quantity_length(c->m, inst->type).constant;
    if (!lv_has_usual_width(c->m, number) || !lv_has_usual_width(c->m, ir_type_of(c->m, scalars.items[0])) ||
        bits != count * ir_width(c->m, number))
        return LV_REFUSE(c, "both sides of this cast must have one fixed size");

    ir_id *words = ARENA_ARRAY(&c->scratch, ir_id, (bits + 31) / 32);
    lv_pack(c, scalars.items, scalars.count, words);
    elements result = elements_make(c, number, quantity_fixed(count), false);
    lv_unpack(c, number, words, count, result.values);
    if (type == inst->type)
        lv_replace(c, lv_bitcast(c, type, result.values[0]));
    else
        elements_finish(c, &result);
    return true;
}
