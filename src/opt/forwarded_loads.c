#include "opt/forwarded_loads.h"

#include "analysis/effects.h"
#include "analysis/origin.h"
#include "transform/edits.h"

/* SPIRV-Cross forwards the copy of a pointer too, so a pointer goes through a local. */
static void copy_for_users(ir_module *m, ir_inst *load)
{
    ir_builder b = ir_after(m, load);
    ir_id local = ir_is_pointer(m, load->type) ? add_local(m, ir_function_of(load), load->type) : 0;
    ir_id copy = local ? ir_load(&b, local) : IR_EMIT(&b, SpvOpCopyObject, load->type, load->id);
    ir_replace_uses(m, load->id, copy);
    ir_copy_decorations(m, load->id, copy);
    b = ir_after(m, load);
    if (local)
        ir_store(&b, local, load->id);
    else
        ir_set_operand(m, ir_def(m, copy), IR_SOURCE, load->id);
}

/* ---- Loops */

typedef struct {
    pass_context *c;
    const nesting *nest;
    map stores; /* The pairs of a loop's header and a variable that it stores to. */
} loop_stores;

/* Any two buffers may be one. Without a pointer, the store may be to any memory. */
static uint64_t store_key(const ir_module *m, const ir_block *loop, ir_id pointer)
{
    if (!pointer)
        return map_pair(loop->id, loop->id);
    SpvStorageClass storage = ir_storage_at(m, pointer);
    bool is_buffer = ir_is_buffer_class(storage);
    return map_pair(loop->id, is_buffer ? 0 : origin_root(m, pointer)->id);
}

static void note_store(loop_stores *s, const ir_inst *store, ir_id pointer)
{
    EACH_LOOP_AROUND(loop, s->nest, ir_block_of(store)) {
        uint64_t key = store_key(s->c->m, loop, pointer);
        if (map_get(&s->stores, key))
            return;
        map_put(&s->c->scratch, &s->stores, key, 1);
    }
}

/* Members that are taken out of the value are written in the same way. */
static bool is_used_in_storing_loop(const loop_stores *s, const ir_inst *load, ir_id value, uint32_t depth)
{
    enum { MOST_DEPTH = 8 };
    const ir_block *own = innermost_loop(s->nest, ir_block_of(load));
    IR_EACH_USE(use, s->c->m, value) {
        const ir_inst *user = use->user;
        if (!ir_block_of(user) || user->op == SpvOpPhi || ir_is_debug(s->c->m, user))
            continue;
        EACH_LOOP_AROUND(loop, s->nest, ir_block_of(user)) {
            if (loop == own)
                break;
            if (map_get(&s->stores, store_key(s->c->m, loop, ir_pointer(load))) ||
                map_get(&s->stores, store_key(s->c->m, loop, 0)))
                return true;
        }
        if (user->op == SpvOpCompositeExtract && depth < MOST_DEPTH &&
            is_used_in_storing_loop(s, load, user->id, depth + 1))
            return true;
    }
    return false;
}

static bool may_change(ir_module *m, ir_id pointer)
{
    SpvStorageClass storage = ir_storage_at(m, pointer);
    return storage != SpvStorageClassInput && storage != SpvStorageClassPushConstant &&
           !is_in_uniform_block(m, pointer);
}

void copy_loads_into_loops(pass_context *c, ir_function *function, const nesting *nest)
{
    ir_module *m = c->m;
    loop_stores s = {.c = c, .nest = nest};
    IR_EACH_IN_FUNCTION(inst, function) {
        if (inst->op == SpvOpStore || ir_class(inst) == GRAMMAR_CLASS_ATOMIC)
            note_store(&s, inst, ir_pointer(inst));
        else if (innermost_loop(nest, ir_block_of(inst)) && effect_of(m, inst) == EFFECT_UNKNOWN)
            note_store(&s, inst, 0);
    }
    if (!s.stores.count)
        return;
    IR_EACH_IN_FUNCTION(load, function)
        if (load->op == SpvOpLoad && is_plain_type(m, load->type) && may_change(m, ir_pointer(load)) &&
            is_used_in_storing_loop(&s, load, load->id, 0))
            copy_for_users(m, load);
}

/* ---- Reads that SPIRV-Cross does not track */

static bool may_write_resources(ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpStore ? ir_is_buffer_class(ir_storage_at(m, ir_pointer(inst)))
                                  : effect_of(m, inst) == EFFECT_UNKNOWN;
}

/* SPIRV-Cross forwards a call too, if the callee writes nothing. */
static bool may_read_untracked(ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return ir_storage_at(m, ir_pointer(inst)) == SpvStorageClassPhysicalStorageBuffer;
    return inst->op == SpvOpFunctionCall;
}

static bool is_used_beyond_its_block(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_USE(use, m, inst->id) {
        const ir_inst *user = use->user;
        if (ir_block_of(user) && !ir_is_debug(m, user) && (user->list != inst->list || user->op == SpvOpPhi))
            return true;
    }
    return false;
}

/* A value is late if it, or a value that is computed from it, is used past the next write or in another
 * block. The writes cut the block into stretches, which are numbered from its end. `last_use` has the stretch
 * that needs each value last. */
static void copy_late_reads(pass_context *c, ir_block *block, map *last_use)
{
    enum { BEYOND = 1 };
    ir_module *m = c->m;
    uint32_t stretch = BEYOND + 1;
    for (ir_inst *inst = block->insts.last; inst; inst = inst->prev) {
        if (ir_is_debug(m, inst))
            continue;
        uint32_t last = map_get(last_use, inst->id);
        bool is_copy = inst->op == SpvOpCopyObject && !ir_is_pointer(m, inst->type);
        bool is_late =
            inst->id && !is_copy && ((last && last != stretch) || is_used_beyond_its_block(m, inst));
        if (is_late && may_read_untracked(m, inst) && is_plain_type(m, inst->type)) {
            copy_for_users(m, inst);
            is_late = false;
        }
        stretch += may_write_resources(m, inst);
        IR_EACH_ID_OPERAND(i, inst)
            if (is_late || !map_get(last_use, inst->ops[i]))
                map_put(&c->scratch, last_use, inst->ops[i], is_late ? BEYOND : stretch);
    }
}

void copy_untracked_reads(pass_context *c, ir_function *function)
{
    if (!ir_has_capability(c->m, SpvCapabilityPhysicalStorageBufferAddresses) &&
        !ir_may_hold(c->m, SpvOpImageRead))
        return;
    bool writes = false;
    IR_EACH_IN_FUNCTION(inst, function)
        writes = writes || may_write_resources(c->m, inst);
    map last_use = {0};
    if (writes)
        IR_EACH_BLOCK(block, function)
            copy_late_reads(c, block, &last_use);
}
