#include "ir/ir.h"

void ir_mark_maybe_dead(ir_module *m, ir_id id)
{
    VEC_PUSH(&m->arena, &m->maybe_dead, id);
}

void ir_forget_maybe_dead(ir_module *m)
{
    m->maybe_dead.count = 0;
}

static bool only_mentions(const ir_module *m, const ir_use *use)
{
    if (use->user->op == SpvOpEntryPoint)
        return ir_use_index(use) > 1;
    return ir_is_debug_info(m, use->user);
}

bool ir_is_needed(const ir_module *m, ir_id id)
{
    IR_EACH_USE(use, m, id)
        if (!only_mentions(m, use))
            return true;
    return false;
}

ir_id ir_debug_none(ir_module *m, const ir_inst *debug)
{
    return ir_intern(m, SpvOpExtInst, debug->type, WORDS(ir_ext_import(debug), DEBUG_OP(InfoNone)));
}

void ir_detach(ir_module *m, ir_id id)
{
    const ir_use *kept = NULL; /* The last use that stays: edits may unlink any other. */
    for (const ir_use *use; (use = kept ? kept->next : ir_first_use(m, id));) {
        ir_inst *user = use->user;
        uint32_t i = (uint32_t)ir_use_index(use);
        if (!only_mentions(m, use) || ir_use_index(use) == IR_TYPE_USE)
            kept = use;
        else if (user->op == SpvOpEntryPoint)
            ir_erase_operands(m, user, i, 1);
        else if (ir_block_of(user))
            ir_remove(m, user);
        else
            ir_set_operand(m, user, i, ir_debug_none(m, user));
    }
}

void ir_discard(ir_module *m, ir_inst *inst)
{
    ir_detach(m, inst->id);
    ir_remove(m, inst);
}
