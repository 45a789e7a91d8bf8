#include "opt/loop_loads.h"

#include "analysis/effects.h"
#include "analysis/origin.h"
#include "transform/edits.h"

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

/* These cost so little that SPIRV-Cross writes them, and so their operands, into a loop too. */
static bool only_addresses(const ir_inst *inst)
{
    return inst->op == SpvOpCompositeExtract || inst->op == SpvOpVectorShuffle || inst->op == SpvOpLoad ||
           ir_is_access_chain(inst);
}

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
        if (only_addresses(user) && depth < MOST_DEPTH &&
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
