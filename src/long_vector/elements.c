/* A driver expands a load or store of a whole array into one for each element. So loops read a long vector
 * where it already lies, and write it where it is going. */
#include "long_vector/elements.h"
#include "analysis/effects.h"
#include "long_vector/words.h"

enum { LOOK_AHEAD = 64 };

static ir_id add_local(lowering *c, ir_id type)
{
    return ir_add_local(c->m, ir_function_of(c->inst), type);
}

elements elements_make(lowering *c, ir_id type, quantity length, bool in_memory)
{
    elements e = {.type = type, .length = length};
    if (in_memory || length.id) {
        ir_id count = length.id ? length.id : ir_const_u32(c->m, length.constant);
        e.pointer = add_local(c, ir_type_array(c->m, type, count));
    } else {
        e.values = ARENA_ARRAY(&c->scratch, ir_id, length.constant);
    }
    return e;
}

ir_id lv_memory_holding(const lowering *c, ir_id vector)
{
    const ir_inst *load = ir_def(c->m, vector);
    if (load->op != SpvOpLoad || ir_load_mask(load) || !ir_points_to_private(c->m, ir_pointer(load)))
        return 0;
    const ir_inst *inst = load->next;
    for (uint32_t i = 0; inst && inst != c->inst && i < LOOK_AHEAD; i++, inst = inst->next)
        if (!is_removable(c->m, inst) && !ir_is_debug(c->m, inst))
            return 0;
    return inst == c->inst ? ir_pointer(load) : 0;
}

ir_id lv_splat_value(lowering *c, ir_id vector)
{
    const ir_inst *def = ir_def(c->m, vector);
    ir_id component = ir_member_type(c->m, def->type, 0);
    if (ir_is_replicate(def))
        return ir_source(def);
    if (def->op == SpvOpConstantNull)
        return ir_const_null(c->m, component);
    if ((def->op != SpvOpCompositeConstruct && def->op != SpvOpConstantComposite) || !def->count ||
        ir_type_of(c->m, def->ops[0]) != component)
        return 0;
    for (uint32_t i = 1; i < def->count; i++)
        if (def->ops[i] != def->ops[0])
            return 0;
    return def->ops[0];
}

elements elements_of(lowering *c, ir_id vector, bool in_memory)
{
    const ir_inst *def = ir_def(c->m, vector);
    elements e = {.type = ir_member_type(c->m, def->type, 0), .length = quantity_length(c->m, def->type)};
    e.splat = lv_splat_value(c, vector);
    if (e.splat)
        return e;
    if (!in_memory) {
        e.composite = vector;
        return e;
    }
    e.pointer = lv_memory_holding(c, vector);
    if (!e.pointer) {
        e.pointer = add_local(c, def->type);
        ir_store(&c->b, e.pointer, vector);
        map_put(&c->arena, &c->operand_copies, e.pointer, vector);
    }
    return e;
}

elements elements_packed(lowering *c, elements e)
{
    if (!e.composite || !lv_is_ieee_float(c->m, e.type, 16))
        return e;
    ir_id *words = ARENA_ARRAY(&c->scratch, ir_id, (e.length.constant + 1) / 2);
    for (uint32_t i = 0; i < e.length.constant; i += 2) {
        ir_id low = elements_get(c, &e, quantity_fixed(i));
        words[i / 2] = lv_pack_opaquely(
            c, low, i + 1 < e.length.constant ? elements_get(c, &e, quantity_fixed(i + 1)) : low);
    }
    return (elements){.type = e.type, .length = e.length, .words = words};
}

static bool accesses_another_variable(const ir_module *m, const ir_inst *inst, ir_id pointer)
{
    return (inst->op == SpvOpLoad || inst->op == SpvOpStore) && ir_pointer(inst) != pointer &&
           ir_op_of(m, ir_pointer(inst)) == SpvOpVariable && ir_op_of(m, pointer) == SpvOpVariable;
}

/* The result's only user, if that is a store which may as well happen now. */
static ir_inst *store_of_result(const lowering *c)
{
    const ir_use *use = ir_first_use(c->m, c->inst->id);
    if (!use || use->next || use->user->op != SpvOpStore || use->user->count != 2)
        return NULL;
    ir_inst *store = use->user;
    ir_id pointer = ir_pointer(store);
    if (map_get(&c->operand_copies, pointer))
        return store;
    if (store->list != c->inst->list || !ir_points_to_private(c->m, pointer) ||
        ir_pointee_of(c->m, pointer) != c->inst->type)
        return NULL;
    /* Nothing touches a variable that we added, until its store. */
    if (pointer >= c->first_new_id && ir_op_of(c->m, pointer) == SpvOpVariable)
        return store;
    const ir_inst *next = c->inst->next;
    while (next != store && next &&
           (ir_is_debug(c->m, next) || accesses_another_variable(c->m, next, pointer)))
        next = next->next;
    return next == store ? store : NULL;
}

elements elements_of_type(lowering *c, ir_id type, bool in_memory)
{
    elements e = {.type = ir_member_type(c->m, type, 0), .length = quantity_length(c->m, type)};
    if (!in_memory && !e.length.id)
        return elements_make(c, e.type, e.length, false);
    e.pointer = add_local(c, type);
    return e;
}

ir_id elements_whole(lowering *c, const elements *e, ir_id type)
{
    return e->values ? ir_emit(&c->b, SpvOpCompositeConstruct, type, e->values, e->length.constant)
                     : ir_load(&c->b, e->pointer);
}

elements elements_of_result(lowering *c, bool in_memory)
{
    elements e = {.type = ir_member_type(c->m, c->inst->type, 0),
                  .length = quantity_length(c->m, c->inst->type)};
    ir_inst *store = in_memory || e.length.id ? store_of_result(c) : NULL;
    if (!store)
        return elements_of_type(c, c->inst->type, in_memory);
    e.pointer = ir_pointer(store);
    ir_remove(c->m, store);
    return e;
}

void lv_replace(lowering *c, ir_id value)
{
    if (value >= c->first_new_id && ir_block_of(ir_def(c->m, value))) {
        const char *name = ir_name(c->m, c->inst->id);
        if (name)
            ir_set_name(c->m, value, name);
        ir_copy_decoration(c->m, c->inst->id, value, SpvDecorationNonUniform);
        ir_copy_precision(c->m, c->inst->id, value);
    }
    ir_replace(c->m, c->inst, value);
}

/* Users were lowered first, so they extract from a vector whose elements are only now known. */
static void forward_to_extracts(lowering *c, const elements *result)
{
    ir_inst_vec users = ir_users(c->m, &c->scratch, c->inst->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        if (user->op == SpvOpCompositeExtract && user->id >= c->first_new_id && user->count == 2 &&
            ir_extract_index(user) < result->length.constant && !ir_first_annotation(c->m, user->id))
            ir_replace(c->m, user, result->values[ir_extract_index(user)]);
    }
}

void elements_finish(lowering *c, const elements *result)
{
    if (result->values)
        forward_to_extracts(c, result);
    if (!ir_first_use(c->m, c->inst->id))
        ir_remove(c->m, c->inst);
    else
        lv_replace(c, elements_whole(c, result, c->inst->type));
}

static ir_id element_pointer(lowering *c, const elements *e, quantity index)
{
    ir_id id = quantity_emit(c, index);
    return ir_access_chain(&c->b, e->pointer, &id, 1);
}

static ir_id half_of(lowering *c, const elements *e, ir_id word, uint32_t index)
{
    return lv_extract(c, lv_bitcast(c, ir_type_vector(c->m, e->type, 2), word), index);
}

ir_id elements_get(lowering *c, const elements *e, quantity index)
{
    if (e->splat)
        return e->splat;
    if (e->pointer)
        return ir_load(&c->b, element_pointer(c, e, index));
    if (e->values)
        return e->values[index.constant];
    if (e->words)
        return half_of(c, e, e->words[index.constant / 2], index.constant % 2);
    const ir_inst *def = ir_def(c->m, e->composite);
    if (def->op == SpvOpConstantComposite && index.constant < def->count)
        return def->ops[index.constant];
    return lv_extract(c, e->composite, index.constant);
}

/* A block is one element, or whole words. */
static void get_packed_block(lowering *c, const elements *e, const span *s, ir_id *values)
{
    elements block = elements_make(c, c->u32, quantity_fixed((s->count + 1) / 2), true);
    for (turn_tree t = turns_of(s); turns_next(c, &t);)
        for (uint32_t i = 0; i < block.length.constant; i++)
            elements_set(c, &block, quantity_fixed(i), e->words[t.turn * s->count / 2 + i]);
    for (uint32_t i = 0; i < s->count; i++) {
        ir_id word = elements_get(c, &block, quantity_fixed(i / 2));
        if (s->count == 1) {
            ir_id shift = quantity_emit(c, quantity_times(quantity_remainder(c, s->at, 2), 16));
            word = lv_binary(c, SpvOpShiftRightLogical, c->u32, word, shift);
        }
        values[i] = half_of(c, e, word, i % 2);
    }
}

void elements_get_block(lowering *c, const elements *e, const span *s, ir_id *values)
{
    if (!s->at.id || e->pointer || e->splat) {
        for (uint32_t i = 0; i < s->count; i++)
            values[i] = elements_get(c, e, quantity_plus(s->at, i));
        return;
    }
    if (e->words) {
        get_packed_block(c, e, s, values);
        return;
    }
    elements block = elements_make(c, e->type, quantity_fixed(s->count), true);
    for (turn_tree t = turns_of(s); turns_next(c, &t);)
        for (uint32_t i = 0; i < s->count; i++)
            elements_set(c, &block, quantity_fixed(i),
                         elements_get(c, e, quantity_fixed(t.turn * s->count + i)));
    for (uint32_t i = 0; i < s->count; i++)
        values[i] = elements_get(c, &block, quantity_fixed(i));
}

void elements_set(lowering *c, const elements *e, quantity index, ir_id value)
{
    if (e->pointer)
        ir_store(&c->b, element_pointer(c, e, index), value);
    else
        e->values[index.constant] = value;
}

void elements_copy(lowering *c, const elements *to, const elements *from, span_style style)
{
    for (span s = span_over(to->length, 1, style); span_next(c, &s);)
        elements_set(c, to, s.at, elements_get(c, from, s.at));
}
