#include "transform/dead_code.h"

#include "analysis/effects.h"
#include "analysis/live_values.h"
#include "analysis/roots.h"

static bool is_garbage(ir_module *m, const ir_inst *def)
{
    const preserved_set visible = {.bindings = true, .spec_constants = true, .inputs = true, .imports = true};
    if (ir_is_removed(def) || def->op == SpvOpLabel)
        return false;
    if (ir_block_of(def))
        return !ir_is_needed(m, def->id) && is_removable(m, def);
    if (def->op == SpvOpFunction ||
        (def->op == SpvOpVariable && ir_storage_class(def) == SpvStorageClassPrivate))
        return !ir_is_needed(m, def->id) && !is_root(m, def, visible);
    return !ir_first_use(m, def->id) && !ir_is_variable(def) && !is_root(m, def, visible);
}

void sweep_dead_code(ir_module *m)
{
    while (m->maybe_dead.count) {
        ir_inst *def = ir_def(m, VEC_POP(&m->maybe_dead));
        if (!is_garbage(m, def))
            continue;
        if (def->op == SpvOpFunction)
            ir_remove_function(m, ir_function_of(def));
        else
            ir_discard(m, def);
    }
}

void remove_unused_pointers(ir_module *m, const pointer_uses *derived)
{
    for (uint32_t i = derived->pointers.count; i-- > 0;) {
        ir_inst *pointer = derived->pointers.items[i];
        if (ir_block_of(pointer) && !ir_is_needed(m, pointer->id))
            ir_discard(m, pointer);
    }
}

bool remove_unread_stores(ir_module *m, const pointer_uses *derived)
{
    VEC_EACH(i, &derived->uses) {
        const pointer_use *use = &derived->uses.items[i];
        if (use->user->op != SpvOpEntryPoint && (use->user->op != SpvOpStore || use->operand != 0))
            return false;
    }
    VEC_EACH(i, &derived->uses)
        if (derived->uses.items[i].user->op == SpvOpStore)
            ir_remove(m, derived->uses.items[i].user);
    remove_unused_pointers(m, derived);
    return true;
}

/* SPIRV-Cross leaves out a return of OpUndef, so a number is better. */
static ir_id unused_result(ir_module *m, ir_id type)
{
    return ir_width(m, type) >= 32 ? ir_const_null(m, type) : ir_undef(m, type);
}

void remove_dead_values(pass_context *c)
{
    ir_module *m = c->m;
    pass_clear_scratch(c);
    live_values live = live_values_of(m, &c->scratch, true);
    ir_inst_vec dead = {0};
    IR_EACH_IN_CODE(inst, m) {
        const ir_inst *function = ir_function_of(inst)->def;
        if (inst->op == SpvOpReturnValue && !bitset_has(live.results, function->id))
            ir_set_operand(m, inst, IR_RETURNED_VALUE, unused_result(m, function->type));
        ir_id subject = liveness_subject(m, inst);
        if (subject && !bitset_has(live.values, subject))
            VEC_PUSH(&c->scratch, &dead, inst);
    }
    VEC_EACH(i, &dead)
        ir_discard(m, dead.items[i]);
    m->rewrites += dead.count;
}

void remove_dead_functions(pass_context *c)
{
    pass_clear_scratch(c);
    bitset live = live_functions(c->m, &c->scratch);
    IR_EACH_FUNCTION(function, c->m)
        if (!bitset_has(live, function->def->id))
            ir_remove_function(c->m, function);
}
