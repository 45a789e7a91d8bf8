#include "transform/translators.h"

#include "analysis/cfg.h"

static bool is_in_access_chain(const ir_module *m, const ir_inst *phi)
{
    IR_EACH_USE(use, m, phi->id)
        if (ir_is_access_chain(use->user) || ir_is_ptr_access_chain(use->user))
            return true;
    return false;
}

/* Errs toward yes, once it has looked at `*steps` values. */
static bool may_come_from_memory(const ir_module *m, const cfg *graph, const ir_block *continuing,
                                 ir_id value, int *steps)
{
    const ir_inst *def = ir_def(m, value);
    if (!ir_block_of(def) || def->op == SpvOpPhi || !cfg_dominates(graph, continuing, ir_block_of(def)))
        return false;
    if (--*steps < 0 || ir_has_pointer_operand(m, def))
        return true;
    IR_EACH_ID_OPERAND(i, def)
        if (may_come_from_memory(m, graph, continuing, def->ops[i], steps))
            return true;
    return false;
}

static void copy_loaded_values(ir_module *m, const cfg *graph, const ir_block *continuing, ir_inst *phi)
{
    enum { MOST_STEPS = 32 };
    for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
        int steps = MOST_STEPS;
        if (ir_op_of(m, phi->ops[i]) == SpvOpCopyObject ||
            !may_come_from_memory(m, graph, continuing, phi->ops[i], &steps))
            continue;
        ir_builder b = ir_before_like(m, ir_terminator(ir_block_at(m, phi->ops[i + 1])), phi->id);
        ir_set_operand(m, phi, i, IR_EMIT(&b, SpvOpCopyObject, phi->type, phi->ops[i]));
    }
}

static void order_phis(ir_module *m, arena *a, ir_block *header, const ir_block *continuing)
{
    ir_inst_vec indices = {0};
    ir_inst *last = NULL;
    bool is_in_order = true;
    IR_EACH_PHI(phi, m, header) {
        if (is_in_access_chain(m, phi))
            VEC_PUSH(a, &indices, phi);
        else
            is_in_order &= !indices.count;
        last = phi;
    }
    ir_inst *end = last ? last->next : NULL;
    VEC_EACH(i, &indices) {
        if (!is_in_order)
            ir_move(m, indices.items[i], &header->insts, end);
        if (i > 0)
            copy_loaded_values(m, cfg_of(m, header->function), continuing, indices.items[i]);
    }
}

void order_loop_phis(ir_module *m, ir_function *function)
{
    if (ir_is_kernel(m))
        return;
    arena a = arena_make(m->pool);
    IR_EACH_BLOCK(block, function)
        if (ir_is_loop_header(block))
            order_phis(m, &a, block, ir_block_at(m, ir_continue_label(ir_merge_of(block))));
    arena_release(&a);
}
