#include "ir/discard.h"

#include "ir/annotations.h"
#include "ir/function.h"
#include "ir/kinds.h"
#include "ir/types.h"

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
    return ir_intern(m, SpvOpExtInst, debug->type,
                     WORDS(debug->ops[0], NonSemanticShaderDebugInfo100DebugInfoNone));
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

static bool is_pinned(const ir_module *m, ir_id id)
{
    return ir_first_annotation(m, id) &&
           (ir_is_linked(m, id) || ir_find_decoration(m, id, SpvDecorationBuiltIn) ||
            ir_find_decoration(m, id, SpvDecorationSpecId));
}

static bool is_garbage(const ir_module *m, const ir_inst *def)
{
    if (ir_is_removed(def) || def->op == SpvOpLabel)
        return false;
    if (ir_is_type(def) || ir_is_constant(def) || def->op == SpvOpUndef || def->op == SpvOpExtInstImport)
        return !ir_first_use(m, def->id) && !is_pinned(m, def->id);
    bool may_go = ir_block_of(def) ? ir_is_removable(m, def)
                                   : def->op == SpvOpFunction ||
                                         (def->op == SpvOpVariable && def->ops[0] == SpvStorageClassPrivate);
    return may_go && !ir_is_needed(m, def->id) && !is_pinned(m, def->id);
}

void ir_sweep(ir_module *m)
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
