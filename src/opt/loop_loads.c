#include "opt/loop_loads.h"

#include "analysis/origin.h"

typedef struct {
    pass_context *c;
    const nesting *nest;
    map stores; /* The pairs of a loop's header and a variable that it stores to. */
} loop_stores;

/* Any two buffers may be one. */
static uint64_t store_key(const ir_module *m, const ir_block *loop, ir_id pointer)
{
    SpvStorageClass storage = ir_storage_at(m, pointer);
    bool is_buffer = ir_is_buffer_class(storage);
    return map_pair(loop->id, is_buffer ? 0 : origin_root(m, pointer)->id);
}

static void note_store(loop_stores *s, const ir_inst *store)
{
    EACH_LOOP_AROUND(loop, s->nest, ir_block_of(store)) {
        uint64_t key = store_key(s->c->m, loop, ir_pointer(store));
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
            if (map_get(&s->stores, store_key(s->c->m, loop, ir_pointer(load))))
                return true;
        }
        if (user->op == SpvOpCompositeExtract && depth < MOST_DEPTH &&
            is_used_in_storing_loop(s, load, user->id, depth + 1))
            return true;
    }
    return false;
}

void copy_loads_into_loops(pass_context *c, ir_function *function, const nesting *nest)
{
    ir_module *m = c->m;
    loop_stores s = {.c = c, .nest = nest};
    IR_EACH_IN_FUNCTION(inst, function)
        if (inst->op == SpvOpStore || ir_class(inst) == GRAMMAR_CLASS_ATOMIC)
            note_store(&s, inst);
    if (!s.stores.count)
        return;
    IR_EACH_IN_FUNCTION(load, function) {
        if (load->op != SpvOpLoad || !is_plain_type(m, load->type) ||
            is_in_uniform_block(m, ir_pointer(load)) || !is_used_in_storing_loop(&s, load, load->id, 0))
            continue;
        ir_builder b = ir_after(m, load);
        ir_id copy = IR_EMIT(&b, SpvOpCopyObject, load->type, load->id);
        ir_replace_uses(m, load->id, copy);
        ir_set_operand(m, ir_def(m, copy), IR_SOURCE, load->id);
        ir_copy_decorations(m, load->id, copy);
    }
}
