#include "ir/ir.h"

ir_function *ir_link_function(ir_module *m, ir_function *after)
{
    ir_function *function = ARENA_NEW(&m->arena, ir_function);
    function->head.function = function->tail.function = function;
    function->prev = after ? after : m->last;
    function->next = after ? after->next : NULL;
    *(function->prev ? &function->prev->next : &m->first) = function;
    *(function->next ? &function->next->prev : &m->last) = function;
    return function;
}

static void attach_block(ir_module *m, ir_function *function, ir_block *block, ir_block *after)
{
    block->function = function;
    block->prev = after ? after : function->last;
    block->next = after ? after->next : NULL;
    *(block->prev ? &block->prev->next : &function->first) = block;
    *(block->next ? &block->next->prev : &function->last) = block;
    function->cfg_is_current = false;
    m->edits++;
}

static void detach_block(ir_block *block)
{
    ir_function *function = block->function;
    *(block->prev ? &block->prev->next : &function->first) = block->next;
    *(block->next ? &block->next->prev : &function->last) = block->prev;
    function->cfg_is_current = false;
    block->function = NULL;
}

/* Blocks are allocated in runs, so that a walk over a large function's blocks does not miss the cache at
 * each. */
static ir_block *new_block(ir_module *m)
{
    enum { RUN = 128 };
    if (!m->spare_block_count) {
        m->spare_blocks = ARENA_ARRAY(&m->arena, ir_block, RUN);
        m->spare_block_count = RUN;
    }
    m->spare_block_count--;
    return m->spare_blocks++;
}

ir_block *ir_link_block(ir_module *m, ir_function *function, ir_block *after)
{
    ir_block *block = new_block(m);
    block->head = block->insts = (ir_list){.block = block, .function = function};
    block->index = UINT32_MAX;
    attach_block(m, function, block, after);
    return block;
}

ir_block *ir_add_block(ir_module *m, ir_function *function, ir_block *after)
{
    ir_block *block = ir_link_block(m, function, after);
    block->id = ir_insert(m, &block->head, NULL, SpvOpLabel, 0, ir_new_id(m), NULL, 0)->id;
    return block;
}

void ir_move_block(ir_module *m, ir_block *block, ir_block *after)
{
    if (block == after)
        return;
    ir_function *function = block->function;
    detach_block(block);
    attach_block(m, function, block, after);
}

static void clear_list(ir_module *m, ir_list *list)
{
    while (list->last)
        ir_remove(m, list->last);
}

void ir_remove_block(ir_module *m, ir_block *block)
{
    if (!block->function)
        return;
    clear_list(m, &block->insts);
    clear_list(m, &block->head);
    detach_block(block);
}

void ir_remove_function(ir_module *m, ir_function *function)
{
    if (ir_is_removed(function->def))
        return;
    while (function->last)
        ir_remove_block(m, function->last);
    ir_detach(m, function->def->id);
    /* Non-semantic instructions may stand between functions, and others may use them. */
    for (ir_inst *inst = function->head.first, *next; inst != function->def; inst = next) {
        next = inst->next;
        if (inst->id && function->next)
            ir_move(m, inst, &function->next->head, function->next->def);
        else if (inst->id)
            ir_move(m, inst, &m->sections[IR_TRAILER], m->sections[IR_TRAILER].first);
    }
    clear_list(m, &function->tail);
    clear_list(m, &function->head);
    *(function->prev ? &function->prev->next : &m->first) = function->next;
    *(function->next ? &function->next->prev : &m->last) = function->prev;
    pool_free(m->pool, function->cfg);
    function->cfg = NULL;
}

void ir_rename_predecessor(ir_module *m, ir_block *block, ir_id old_label, ir_id new_label)
{
    IR_EACH_PHI(phi, m, block)
        for (uint32_t i = 1; i < phi->count; i += 2)
            if (phi->ops[i] == old_label)
                ir_set_operand(m, phi, i, new_label);
}

ir_id ir_add_param(ir_module *m, ir_function *function, ir_inst *before, ir_id type)
{
    return ir_insert(m, &function->head, before, SpvOpFunctionParameter, type, ir_new_id(m), NULL, 0)->id;
}

void ir_update_signature(ir_module *m, arena *a, ir_function *function)
{
    u32_vec types = {0};
    VEC_PUSH(a, &types, function->def->type);
    IR_EACH_PARAM(param, function)
        VEC_PUSH(a, &types, param->type);
    ir_set_operand(m, function->def, IR_FUNCTION_TYPE,
                   ir_intern(m, SpvOpTypeFunction, 0, types.items, types.count));
}

void ir_hoist_debug_definition(ir_module *m, const ir_function *function)
{
    IR_EACH_USE(use, m, function->def->id)
        if (ir_is_debug_op(m, use->user, DEBUG_OP(FunctionDefinition)) &&
            ir_function_of(use->user) == function && ir_block_of(use->user) != function->first)
            ir_move(m, use->user, &function->first->insts, ir_body_of(m, function->first));
}
