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

/* A continue target that is the header of a construct. */
typedef struct {
    ir_block *block;
    ir_inst_vec namers; /* The loop's merge instruction, and the branches to it but for its own back edge. */
} continue_target;

static continue_target continue_target_of(pass_context *c, const cfg *graph, const ir_block *header)
{
    ir_block *block = ir_block_at(c->m, ir_continue_label(ir_merge_of(header)));
    if (block == header || !ir_merge_of(block))
        return (continue_target){0};
    continue_target target = {.block = block};
    VEC_PUSH(&c->scratch, &target.namers, ir_merge_of(header));
    const cfg_node *node = cfg_node_of(graph, block);
    for (uint32_t i = 0; i < node->pred_count; i++)
        if (!cfg_dominates(graph, block, node->preds[i]))
            VEC_PUSH(&c->scratch, &target.namers, ir_terminator(node->preds[i]));
    return target;
}

static void put_block_in_front(ir_module *m, const continue_target *target)
{
    demote_phis(m, target->block);
    ir_builder b = ir_at_end(m, ir_add_block(m, target->block->function, target->block->prev));
    IR_EMIT(&b, SpvOpBranch, 0, target->block->id);
    VEC_EACH(i, &target->namers)
        ir_replace_operand(m, target->namers.items[i], target->block->id, b.block->id);
    m->rewrites++;
}

static void shape_loops(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    VEC(continue_target) targets = {0};
    const cfg *graph = NULL;
    IR_EACH_BLOCK(block, function) {
        if (!ir_is_loop_header(block))
            continue;
        m->rewrites += ir_next_in_run(m, block->insts.first, SpvOpPhi) != NULL;
        demote_phis(m, block);
        graph = graph ? graph : cfg_of(m, function);
        continue_target target = continue_target_of(c, graph, block);
        if (target.block)
            VEC_PUSH(&c->scratch, &targets, target);
    }
    VEC_EACH(i, &targets)
        put_block_in_front(m, &targets.items[i]);
}

const pass pass_loops = {
    {"loops", NULL, "keeps the values that a loop carries in variables, as Tint needs"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run_on_function = shape_loops,
};
