/* Every path from a block to one that it dominates runs through blocks between them in reverse postorder, or
 * through a back edge, which is logged as a write to everything. So a value is still in memory if no event
 * since may have overwritten it. Looking back only so far keeps the time linear. */
#include "opt/memory.h"

#include "analysis/bounds.h"
#include "analysis/roots.h"
#include "opt/constants.h"

enum { MOST_EVENTS_READ = 96 };

/* Whether two variables of this class never share memory. Two bindings may be one buffer. */
static bool keeps_variables_apart(const pass_context *c, SpvStorageClass storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassOutput ||
           (storage == SpvStorageClassWorkgroup && !workgroup_variables_alias(c->m));
}

static bool is_read_only(pass_context *c, const memory_event *e)
{
    const ir_inst *root = e->origin.root;
    if (e->storage == SpvStorageClassUniform)
        return root->op == SpvOpVariable && !type_has(c->m, ir_pointee(c->m, root->type), TYPE_IS_BUFFER);
    return e->storage == SpvStorageClassUniformConstant || e->storage == SpvStorageClassPushConstant ||
           e->storage == SpvStorageClassInput || opt_knows(c, root->id, VARIABLE_IS_CONSTANT);
}

static bool paths_may_meet(const pass_context *c, const memory_event *a, const memory_event *b)
{
    const u32_vec *x = &a->origin.path, *y = &b->origin.path;
    bool picks_descriptor = ir_is_buffer_class(a->storage) &&
                            ir_op_of(c->m, ir_pointee(c->m, a->origin.root->type)) != SpvOpTypeStruct;
    for (uint32_t i = 0; i < x->count && i < y->count; i++) {
        uint32_t first, second;
        if (x->items[i] == y->items[i])
            continue;
        if ((i == 0 && picks_descriptor) || !ir_const_u32_value(c->m, x->items[i], &first) ||
            !ir_const_u32_value(c->m, y->items[i], &second))
            return true;
        if (first != second)
            return false;
    }
    return true;
}

static bool may_overrun(const pass_context *c, const memory_event *e)
{
    return indices_may_overrun(c->m, e->origin.root->id, e->origin.path.items, e->origin.path.count);
}

static bool may_overlap(const pass_context *c, const memory_event *a, const memory_event *b)
{
    if (!a->inst || !b->inst || a->storage == SpvStorageClassGeneric || b->storage == SpvStorageClassGeneric)
        return true;
    if (a->storage != b->storage)
        return !keeps_variables_apart(c, a->storage) && !keeps_variables_apart(c, b->storage);
    const ir_inst *x = a->origin.root, *y = b->origin.root;
    if (x == y)
        return paths_may_meet(c, a, b) || may_overrun(c, a) || may_overrun(c, b);
    return x->op != SpvOpVariable || y->op != SpvOpVariable || !keeps_variables_apart(c, a->storage);
}

/* Whether a write, or else a read, may have touched the place since the event of that number. */
static bool is_touched(const memory_log *log, uint32_t since, const memory_event *place, bool by_write)
{
    if (log->events.count - since > MOST_EVENTS_READ)
        return true;
    for (uint32_t i = since; i < log->events.count; i++) {
        const memory_event *e = &log->events.items[i];
        if ((e->writes == by_write || (!e->inst && !by_write)) && may_overlap(log->c, e, place))
            return true;
    }
    return false;
}

static void log_anything(memory_log *log, bool writes)
{
    if (log->events.count && !VEC_LAST(&log->events).inst)
        VEC_LAST(&log->events).writes |= writes;
    else
        VEC_PUSH(&log->c->scratch, &log->events, (memory_event){.writes = writes});
}

static void log_access(memory_log *log, const memory_event *e)
{
    VEC_PUSH(&log->c->scratch, &log->events, *e);
    map_put(&log->c->scratch, &log->latest, ir_pointer(e->inst), log->events.count);
    if (e->writes)
        map_put(&log->c->scratch, &log->latest_store, ir_pointer(e->inst), log->events.count);
}

void memory_enter_block(memory_log *log, const cfg_node *node)
{
    for (uint32_t i = 0; i < node->pred_count; i++)
        if (node->preds[i]->index >= node->block->index && cfg_is_reachable(log->graph, node->preds[i]))
            log_anything(log, true);
}

static bool may_forward_store(pass_context *c, const memory_event *store)
{
    ir_id value = ir_stored_value(store->inst);
    /* Robust access drops a store that is out of bounds, and the application may bind a buffer so short that
     * a constant index is. A shader's conversion with a rounding mode may only be stored. */
    return store->storage != SpvStorageClassUniform && store->storage != SpvStorageClassStorageBuffer &&
           !type_has(c->m, ir_type_of(c->m, value), TYPE_IS_OPAQUE | TYPE_IS_STORAGE) &&
           !(ir_block_of(ir_def(c->m, value)) && decorations_of(c->m, value) & DECOR_OTHER);
}

/* What the place is known to hold, or 0. */
static ir_id known_value(const memory_log *log, const memory_event *place)
{
    pass_context *c = log->c;
    uint32_t since = map_get(&log->latest, ir_pointer(place->inst));
    const memory_event *last = since ? &log->events.items[since - 1] : NULL;
    if (!last || ir_is_removed(last->inst))
        return 0;
    const ir_block *there = ir_block_of(last->inst), *here = ir_block_of(place->inst);
    if (there != here && !cfg_dominates(log->graph, there, here))
        return 0;
    if (!is_read_only(c, place) && is_touched(log, since, place, true))
        return 0;
    if (last->writes)
        return may_forward_store(c, last) ? ir_stored_value(last->inst) : 0;
    if (there != here && type_has(c->m, last->inst->type, TYPE_IS_OPAQUE))
        return 0;
    unsigned differences = decorations_of(c->m, last->inst->id) ^ decorations_of(c->m, place->inst->id);
    return differences || decorations_of(c->m, last->inst->id) & DECOR_OTHER ? 0 : last->inst->id;
}

static ir_id initial_value(pass_context *c, const memory_event *place)
{
    if (!opt_knows(c, place->origin.root->id, VARIABLE_IS_CONSTANT))
        return 0;
    ir_id value = ir_initializer(place->origin.root);
    VEC_EACH(i, &place->origin.path) {
        uint32_t index;
        if (!ir_const_u32_value(c->m, place->origin.path.items[i], &index))
            return 0;
        value = opt_constant_member(c, value, index);
    }
    return value;
}

static void visit_load(memory_log *log, const memory_event *load)
{
    ir_id value = initial_value(log->c, load);
    value = value ? value : known_value(log, load);
    if (value && ir_type_of(log->c->m, value) == load->inst->type)
        replace_value(log->c->m, load->inst, value);
    else
        log_access(log, load);
}

static void visit_store(memory_log *log, const memory_event *store)
{
    ir_module *m = log->c->m;
    ir_id value = ir_stored_value(store->inst);
    if (ir_is_private_class(store->storage) &&
        (ir_op_of(m, value) == SpvOpUndef || known_value(log, store) == value)) {
        ir_remove(m, store->inst);
        return;
    }
    uint32_t since = map_get(&log->latest_store, ir_pointer(store->inst));
    ir_inst *earlier = since ? log->events.items[since - 1].inst : NULL;
    /* Through an untyped pointer, the earlier store may be the wider. */
    if (earlier && ir_block_of(earlier) == ir_block_of(store->inst) &&
        ir_type_of(m, ir_stored_value(earlier)) == ir_type_of(m, value) &&
        !is_touched(log, since, store, false))
        ir_remove(m, earlier);
    log_access(log, store);
}

void memory_visit(memory_log *log, ir_inst *inst, effect_kind effect)
{
    ir_module *m = log->c->m;
    if (effect == EFFECT_LOAD || effect == EFFECT_STORE) {
        uint32_t mask = effect == EFFECT_LOAD ? 1 : 2;
        if (inst->count == mask + 1 && inst->ops[mask] == SpvMemoryAccessMaskNone)
            ir_erase_operands(m, inst, mask, 1);
        memory_event e = {inst, effect == EFFECT_STORE, ir_storage_at(m, ir_pointer(inst)),
                          origin_of(m, &log->c->scratch, ir_pointer(inst))};
        (e.writes ? visit_store : visit_load)(log, &e);
    } else if (effect == EFFECT_READS || effect == EFFECT_UNKNOWN) {
        /* Shaders use subgroup operations to order their accesses, so only a call is trusted to just read. */
        log_anything(log, effect == EFFECT_UNKNOWN || inst->op != SpvOpFunctionCall);
    }
}
