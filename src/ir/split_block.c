/* Splitting blocks. */
#include "ir/ir.h"

static void repeat_at_top(ir_module *m, const ir_inst *inst, ir_block *block)
{
    if (inst)
        ir_insert_copy(m, &block->insts, ir_body_of(m, block), inst, inst->id ? ir_new_id(m) : 0, NULL);
}

void ir_copy_position(ir_module *m, const ir_inst *at, ir_block *block)
{
    bool seek_scope = ir_has_debug_info(m);
    bool seek_line = seek_scope || ir_may_hold(m, SpvOpLine);
    const ir_inst *line = NULL, *scope = NULL;
    for (; at && (seek_line || seek_scope); at = at->prev) {
        if (at->op == SpvOpLine || ir_is_debug_op(m, at, DEBUG_OP(Line))) {
            line = seek_line ? at : line;
            seek_line = false;
        } else if (at->op == SpvOpNoLine || ir_is_debug_op(m, at, DEBUG_OP(NoLine))) {
            seek_line = false;
        } else if (ir_is_debug_op(m, at, DEBUG_OP(Scope))) {
            scope = seek_scope ? at : scope;
            seek_scope = false;
        } else if (ir_is_debug_op(m, at, DEBUG_OP(NoScope))) {
            seek_scope = false;
        }
    }
    repeat_at_top(m, line, block);
    repeat_at_top(m, scope, block);
}

static bool can_be_made_again(const ir_module *m, const ir_inst *def)
{
    if (!ir_is_handle(m, def->type))
        return false;
    if (def->op == SpvOpLoad)
        return ir_storage_at(m, ir_pointer(def)) == SpvStorageClassUniformConstant;
    return def->op == SpvOpSampledImage || def->op == SpvOpImage || def->op == SpvOpCopyObject;
}

void ir_remake_images(ir_module *m, ir_inst *user, const ir_block *from)
{
    const ir_inst *done = user->prev;
    /* Each copy goes directly before its user, and so is the next to be looked at. */
    for (; user != done; user = user->prev)
        IR_EACH_ID_OPERAND(i, user) {
            const ir_inst *def = ir_def(m, user->ops[i]);
            if ((from && ir_block_of(def) != from) || !can_be_made_again(m, def) || ir_is_debug(m, user))
                continue;
            ir_inst *copy = ir_insert_copy(m, user->list, user, def, ir_new_id(m), NULL);
            ir_copy_annotations(m, def->id, copy->id);
            ir_set_operand(m, user, i, copy->id);
        }
}

ir_block *ir_split_block(ir_module *m, ir_inst *inst)
{
    ir_block *old_block = ir_block_of(inst);
    ir_block *block = ir_add_block(m, old_block->function, old_block);
    for (ir_inst *next; inst; inst = next) {
        next = inst->next;
        ir_move(m, inst, &block->insts, NULL);
    }
    IR_EACH(user, &block->insts)
        ir_remake_images(m, user, old_block);
    ir_copy_position(m, old_block->insts.last, block);

    const ir_inst *terminator = ir_terminator(block);
    if (ir_op_has(terminator->op, IR_OP_TERMINATOR))
        IR_EACH_ID_OPERAND(i, terminator)
            if (ir_op_of(m, terminator->ops[i]) == SpvOpLabel)
                ir_rename_predecessor(m, ir_block_at(m, terminator->ops[i]), old_block->id, block->id);
    return block;
}

ir_block *ir_split_edge(ir_module *m, ir_block *from, ir_block *to)
{
    ir_block *block = ir_add_block(m, from->function, from);
    ir_insert(m, &block->insts, NULL, SpvOpBranch, 0, 0, &to->id, 1);
    ir_replace_operand(m, ir_terminator(from), to->id, block->id);
    ir_rename_predecessor(m, to, from->id, block->id);
    return block;
}

static ir_block *split_and_branch(ir_module *m, ir_inst *inst)
{
    ir_block *old_block = ir_block_of(inst);
    ir_block *block = ir_split_block(m, inst);
    ir_insert(m, &old_block->insts, NULL, SpvOpBranch, 0, 0, &block->id, 1);
    return block;
}

/* A loop header may branch two ways into its body, but an ordinary block needs a selection for that. */
static void structure_branch(ir_module *m, ir_block *block, const ir_inst *loop_merge)
{
    ir_inst *branch = ir_terminator(block);
    if (branch->op != SpvOpBranchConditional || ir_if_true(branch) == ir_if_false(branch))
        return;
    for (uint32_t i = 1; i <= 2; i++)
        if (branch->ops[i] == ir_merge_label(loop_merge) || branch->ops[i] == ir_continue_label(loop_merge))
            return;
    ir_block *never = ir_add_block(m, block->function, block);
    ir_insert(m, &never->insts, NULL, SpvOpUnreachable, 0, 0, NULL, 0);
    ir_insert(m, &block->insts, branch, SpvOpSelectionMerge, 0, 0,
              WORDS(never->id, SpvSelectionControlMaskNone));
}

void ir_leave_loop_header(ir_module *m, ir_inst *inst)
{
    ir_block *header = ir_block_of(inst);
    ir_inst *merge = ir_merge_if(header, SpvOpLoopMerge);
    if (!merge)
        return;
    ir_block *body = split_and_branch(m, ir_body_of(m, header));
    ir_move(m, merge, &header->insts, ir_terminator(header));
    if (ir_continue_label(merge) != header->id) {
        structure_branch(m, body, merge);
        return;
    }
    /* The header was its own continue target. If it also branched back to itself, that branch moves to a new
     * block, which becomes the continue target. */
    const ir_inst *branch = ir_terminator(body);
    IR_EACH_ID_OPERAND(i, branch)
        if (branch->ops[i] == header->id) {
            ir_set_operand(m, merge, IR_CONTINUE_LABEL, split_and_branch(m, ir_terminator(body))->id);
            return;
        }
}
