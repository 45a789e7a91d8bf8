/* Gives each loop a shape that Tint reads rightly.
 *
 *   Before:  %i = OpPhi %zero %entry %next %latch      After:  OpStore %local %zero, and %next in the latch
 *                                                              %i = OpLoad %local
 *
 * Tint assigns a phi's next value before the latch's branch, so a condition or a later block that reads the
 * phi sees the wrong turn. It also aborts on a continue target that is the header of a construct, so such a
 * target gets an empty block in front. */
#include "analysis/cfg.h"
#include "lower/webgpu/webgpu.h"

/* The target's own back edge, if it is a loop, stays where it is. */
static void start_continue_plainly(pass_context *c, const ir_block *header)
{
    ir_module *m = c->m;
    ir_inst *merge = ir_merge_of(header);
    ir_block *target = ir_block_at(m, ir_continue_label(merge));
    if (target == header || !ir_merge_of(target))
        return;
    demote_phis(m, target);
    const cfg *graph = cfg_of(m, header->function);
    const cfg_node *node = cfg_node_of(graph, target);
    ir_inst_vec branches = {0};
    for (uint32_t i = 0; i < node->pred_count; i++)
        if (!cfg_dominates(graph, target, node->preds[i]))
            VEC_PUSH(&c->scratch, &branches, ir_terminator(node->preds[i]));
    ir_builder b = ir_at_end(m, ir_add_block(m, header->function, target->prev));
    IR_EMIT(&b, SpvOpBranch, 0, target->id);
    VEC_EACH(i, &branches)
        ir_replace_operand(m, branches.items[i], target->id, b.block->id);
    ir_replace_operand(m, merge, target->id, b.block->id);
    m->rewrites++;
}

static void shape_loops(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    ir_block_vec headers = {0};
    IR_EACH_BLOCK(block, function)
        if (ir_is_loop_header(block))
            VEC_PUSH(&c->scratch, &headers, block);
    VEC_EACH(i, &headers) {
        m->rewrites += ir_next_in_run(m, headers.items[i]->insts.first, SpvOpPhi) != NULL;
        demote_phis(m, headers.items[i]);
    }
    VEC_EACH(i, &headers)
        start_continue_plainly(c, headers.items[i]);
}

const pass pass_loops = {
    {"loops", NULL, "keeps the values that a loop carries in variables, as Tint needs"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run_on_function = shape_loops,
};
