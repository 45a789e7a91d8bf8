/* The builder's selections and loops. */
#include "ir/ir.h"

/* Ends the cursor's block where the cursor is, and returns the block that takes what came after. */
static ir_block *open_gap(ir_builder *b, ir_inst **resume)
{
    ir_module *m = b->m;
    *resume = b->before;
    if (!b->before)
        return ir_add_block(m, b->block->function, b->block);
    if (b->before->op == SpvOpLoopMerge) {
        /* The merge instruction stays in the header, so hold the place with something that moves. */
        ir_inst *mark = ir_insert(m, b->before->list, b->before, SpvOpNop, 0, 0, NULL, 0);
        ir_leave_loop_header(m, mark);
        *resume = mark->next;
        ir_remove(m, mark);
    } else {
        ir_leave_loop_header(m, b->before);
    }
    *b = ir_at_end(m, ir_block_of(*resume));
    return ir_split_block(m, *resume);
}

static ir_block *add_block_with_position(ir_module *m, ir_block *after, const ir_block *origin)
{
    ir_block *block = ir_add_block(m, after->function, after);
    ir_copy_position(m, origin->insts.last, block);
    return block;
}

static void begin_choice(ir_builder *b, ir_choice *choice)
{
    *choice = (ir_choice){0};
    choice->merge = open_gap(b, &choice->resume);
    choice->header = b->block;
    IR_EMIT(b, SpvOpSelectionMerge, 0, choice->merge->id, SpvSelectionControlMaskNone);
}

static void enter_arm(ir_builder *b, ir_choice *choice)
{
    uint32_t operand = choice->branch->op == SpvOpSwitch ? 3 + 2 * choice->arm : 1 + choice->arm;
    if (operand == choice->branch->count + 1U && choice->branch->op == SpvOpSwitch)
        operand = 1;
    if (operand < choice->branch->count)
        *b = ir_at_end(b->m, ir_block_at(b->m, choice->branch->ops[operand]));
}

void ir_begin_if(ir_builder *b, ir_choice *choice, ir_id condition)
{
    begin_choice(b, choice);
    ir_block *if_true = add_block_with_position(b->m, choice->header, choice->header);
    ir_block *if_false = add_block_with_position(b->m, if_true, if_true);
    IR_EMIT(b, SpvOpBranchConditional, 0, condition, if_true->id, if_false->id);
    choice->branch = ir_terminator(choice->header);
    enter_arm(b, choice);
}

void ir_begin_switch(ir_builder *b, ir_choice *choice, ir_id selector, const uint32_t *cases, uint32_t count)
{
    begin_choice(b, choice);
    uint32_t *ops = ARENA_ARRAY(&b->m->arena, uint32_t, 2 * (size_t)count);
    ops[IR_SELECTOR] = selector;
    ir_block *arm = choice->header;
    for (uint32_t i = 0; i < count; i++) {
        arm = add_block_with_position(b->m, arm, arm);
        if (i + 1 < count) {
            ops[2 + 2 * i] = cases[i];
            ops[3 + 2 * i] = arm->id;
        }
    }
    ops[IR_DEFAULT_LABEL] = arm->id;
    ir_emit(b, SpvOpSwitch, 0, ops, 2 * count);
    choice->branch = ir_terminator(choice->header);
    enter_arm(b, choice);
}

void ir_end_arm(ir_builder *b, ir_choice *choice, ir_id value)
{
    IR_EMIT(b, SpvOpBranch, 0, choice->merge->id);
    u32_vec_append(&b->m->arena, &choice->incoming, WORDS(value, b->block->id));
    choice->arm++;
    enter_arm(b, choice);
}

ir_id ir_end_choice(ir_builder *b, ir_choice *choice, ir_id type)
{
    ir_module *m = b->m;
    if (choice->branch->op == SpvOpBranchConditional && choice->arm == 1) {
        ir_remove_block(m, b->block);
        ir_set_operand(m, choice->branch, IR_IF_FALSE, choice->merge->id);
    }
    *b = (ir_builder){.m = m, .block = choice->merge, .before = choice->resume};
    if (!type)
        return 0;
    ir_list *insts = &choice->merge->insts;
    return ir_insert(m, insts, insts->first, SpvOpPhi, type, ir_new_id(m), choice->incoming.items,
                     choice->incoming.count)
        ->id;
}

void ir_begin_loop(ir_builder *b, ir_loop *loop, uint32_t control)
{
    ir_module *m = b->m;
    loop->merge = open_gap(b, &loop->resume);
    loop->entry = b->block;
    loop->header = ir_add_block(m, loop->entry->function, loop->entry);
    loop->body = add_block_with_position(m, loop->header, loop->entry);
    loop->next = ir_add_block(m, loop->entry->function, loop->body);
    IR_EMIT(b, SpvOpBranch, 0, loop->header->id);
    *b = ir_at_end(m, loop->header);
    IR_EMIT(b, SpvOpLoopMerge, 0, loop->merge->id, loop->next->id, control);
    IR_EMIT(b, SpvOpBranch, 0, loop->body->id);
    *b = ir_at_end(m, loop->body);
}

ir_id ir_loop_phi(ir_builder *b, ir_loop *loop, ir_id initial)
{
    ir_builder header = ir_before(b->m, ir_terminator(loop->header));
    return IR_EMIT(&header, SpvOpPhi, ir_type_of(b->m, initial), initial, loop->entry->id, initial,
                   loop->next->id);
}

void ir_loop_next(ir_builder *b, ir_id phi, ir_id next)
{
    ir_set_operand(b->m, ir_def(b->m, phi), 2, next);
}

void ir_end_loop(ir_builder *b, ir_loop *loop, ir_id again)
{
    IR_EMIT(b, SpvOpBranch, 0, loop->next->id);
    *b = ir_at_end(b->m, loop->next);
    IR_EMIT(b, SpvOpBranchConditional, 0, again, loop->header->id, loop->merge->id);
    *b = (ir_builder){.m = b->m, .block = loop->merge, .before = loop->resume};
}
