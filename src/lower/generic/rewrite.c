/* Makes a function of each instance, and gives its pointers their types. */
#include "lower/generic/rewriter.h"

#include "analysis/pointer_uses.h"
#include "transform/clone.h"

/* ---- Instances */

static void note_constant(rewriter *r, const ir_inst *inst)
{
    if (!generic_is_pointer(r->m, inst->type))
        return;
    flow_value value = {.is_generic = true,
                        .has_slot = generic_is_pointer(r->m, ir_pointee(r->m, inst->type))};
    class_set classes = (class_set)map_get(&r->g->constants, inst->id);
    generic_add_facts(r, inst->id,
                      (pointer_facts){.value = value, .classes = classes, .slot_classes = r->g->pool});
}

static void note_values(rewriter *r, const instance *in, const map *ids)
{
    VEC_EACH(i, &in->flow->values) {
        flow_value value = in->flow->values.items[i];
        pointer_facts facts = {.value = value,
                               .in = in,
                               .classes = generic_classes_in(r->g, in, value.cell),
                               .slot_classes = generic_classes_in(r->g, in, value.slot)};
        if (!generic_facts(r, ir_renamed(ids, value.id)))
            generic_add_facts(r, ir_renamed(ids, value.id), facts);
    }
    IR_EACH_IN_FUNCTION(inst, in->function)
        if (inst->op == SpvOpUndef)
            note_constant(r, inst);
}

/* The first instance of a function keeps it. Roots come first, so a signature that must stay does. */
static void make_functions(rewriter *r)
{
    generic_state *g = r->g;
    map *ids = ARENA_ARRAY(r->arena, map, g->instances.count);
    cloner variants = {.c = g->pass, .arena = r->arena};
    VEC_EACH(i, &g->instances) {
        instance *in = g->instances.items[i];
        in->function = next_variant(&variants, in->function, &ids[i]);
        note_values(r, in, &ids[i]);
    }
    VEC_EACH(i, &g->instances) {
        const instance *in = g->instances.items[i];
        VEC_EACH(j, &in->flow->steps) {
            ir_inst *call = ir_def(r->m, ir_renamed(&ids[i], in->flow->steps.items[j].inst->id));
            if (in->callees[j] && ir_callee(call) != in->callees[j]->function->def->id)
                ir_set_operand(r->m, call, IR_CALLEE, in->callees[j]->function->def->id);
        }
    }
}

/* ---- The types of values */

static void set_type(rewriter *r, ir_inst *inst, ir_id type)
{
    if (inst->type == type)
        return;
    ir_set_type(r->m, inst, type);
    r->m->rewrites++;
}

static void give_class(rewriter *r, ir_inst *inst)
{
    set_type(r, inst, generic_type_for(r, generic_classes(r, inst->id), inst->type));
}

static void retype_signature(rewriter *r, const instance *in)
{
    ir_function *function = in->function;
    uint64_t edits = r->m->edits;
    IR_EACH_PARAM(param, function)
        if (generic_was_generic(r, param->id))
            give_class(r, param);
    if (map_get(&r->generic_results, function->def->id))
        set_type(r, function->def,
                 generic_type_for(r, generic_classes_in(r->g, in, CELL_RETURN), function->def->type));
    if (!r->keeps_generic)
        generic_plan_selectors(r, in);
    if (r->m->edits != edits)
        ir_update_signature(r->m, r->arena, function);
}

ir_id generic_stored_type(const rewriter *r, ir_id address)
{
    const pointer_facts *facts = generic_facts(r, address);
    /* A global pointer has the bits of its encoding, and LLVM knows more about one that stays a pointer. */
    if (!facts || !facts->value.has_slot || r->keeps_generic || facts->slot_classes != IN_GLOBAL)
        return ir_pointee_of(r->m, address);
    return generic_type_for(r, facts->slot_classes, ir_pointee_of(r->m, address));
}

/* A variable that is one pointer, and is only loaded and stored, can simply have the right type. */
static void retype_variable(rewriter *r, ir_inst *variable)
{
    const pointer_facts *facts = generic_facts(r, variable->id);
    if (!facts || !facts->value.has_slot || !facts->value.is_shadowed ||
        pointer_uses_of(r->m, r->arena, variable, true).pointers.count > 1)
        return;
    ir_id type = generic_type_for(r, facts->slot_classes, ir_pointee_of(r->m, variable->id));
    if (type != ir_pointee_of(r->m, variable->id))
        set_type(r, variable, ir_type_pointer(r->m, SpvStorageClassFunction, type));
}

/* A pointer that an aggregate, Generic memory or an integer hands over keeps its type, and its uses convert
 * it. */
static void retype_value(rewriter *r, ir_inst *inst)
{
    if (inst->op == SpvOpVariable)
        retype_variable(r, inst);
    if (!generic_was_generic(r, inst->id))
        return;
    if (inst->op == SpvOpPtrCastToGeneric) {
        ir_mark_maybe_dead(r->m, inst->id);
    } else if (inst->op == SpvOpFunctionCall) {
        set_type(r, inst, ir_type_of(r->m, ir_callee(inst)));
    } else if (inst->op == SpvOpLoad) {
        set_type(r, inst, generic_stored_type(r, ir_pointer(inst)));
    } else if (inst->op == SpvOpPhi || inst->op == SpvOpSelect ||
               generic_is_derivation(r->m, inst->op, ir_word(inst, IR_SOURCE)) ||
               (inst->op == SpvOpConvertUToPtr && !r->keeps_generic)) {
        give_class(r, inst);
    }
}

/* ---- The module */

static void rewrite_body(rewriter *r, ir_function *function)
{
    ir_inst_vec body = {0};
    IR_EACH_IN_FUNCTION(inst, function)
        VEC_PUSH(r->arena, &body, inst);
    VEC_EACH(i, &body)
        retype_value(r, body.items[i]);
    for (uint32_t i = 0; i < body.count && !r->keeps_generic; i++)
        generic_carry_selectors(r, body.items[i]);
    for (uint32_t i = 0; i < body.count && !r->keeps_generic; i++)
        generic_coerce_integer_comparison(r, body.items[i]);
    for (uint32_t i = 0; i < body.count && !ir_failed(r->m); i++)
        generic_coerce_operands(r, body.items[i]);
}

bool generic_rewrite(generic_state *g)
{
    ir_module *m = g->m;
    rewriter r = {
        .g = g, .m = m, .arena = &g->arena, .keeps_generic = g->target_has_generic && g->needs_generic};
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        note_constant(&r, inst);
    make_functions(&r);
    IR_EACH_FUNCTION(function, m)
        map_put(r.arena, &r.generic_results, function->def->id, generic_is_pointer(m, function->def->type));

    VEC_EACH(i, &g->instances)
        retype_signature(&r, g->instances.items[i]);
    for (uint32_t i = 0; i < g->instances.count && !ir_failed(m); i++)
        rewrite_body(&r, g->instances.items[i]->function);
    if (ir_failed(m))
        return false;
    generic_dispatch(&r);
    VEC_EACH(i, &r.copies)
        ir_replace(m, r.copies.items[i], ir_source(r.copies.items[i]));
    if (!r.keeps_generic)
        generic_erase(&r);
    return !ir_failed(m);
}
