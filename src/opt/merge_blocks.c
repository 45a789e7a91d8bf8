/* Joins a block to its only predecessor. No instruction moves into or out of a construct, so invocations
 * reconverge where they did. */
#include "analysis/nesting.h"
#include "opt/context.h"

static bool leads_back_to(const ir_block *block, const ir_block *loop)
{
    const ir_inst *branch = ir_terminator(block);
    if (branch->op == SpvOpBranchConditional)
        return ir_if_true(branch) == loop->id || ir_if_false(branch) == loop->id;
    return branch->op == SpvOpBranch && ir_branch_target(branch) == loop->id;
}

static bool can_join(const ir_module *m, const nesting *nest, const ir_block *block, const ir_block *next,
                     bool into_continue)
{
    const nesting *here = &nest[block->index], *there = &nest[next->index];
    const ir_inst *last = ir_terminator(next);
    if (there->merges || ir_is_loop_header(next))
        return false;
    if (there->continues) {
        bool is_last = block == there->continues || (here->header == there->continues && !here->merges &&
                                                     !here->continues && !ir_merge_of(block));
        /* A translator writes the continue block in the head of a `for`, where GLSL ES 1.00 takes only the
         * step. */
        bool is_step = block == there->continues || only_branches(m, block);
        return into_continue && is_step && is_last && !ir_merge_of(next) &&
               leads_back_to(next, there->continues);
    }
    return !ir_merge_of(block) ||
           (!ir_merge_of(next) && (last->op == SpvOpBranch || last->op == SpvOpBranchConditional));
}

static void join(pass_context *c, ir_block *block, ir_block *next)
{
    ir_module *m = c->m;
    for (ir_inst *phi; (phi = ir_next_in_run(m, next->insts.first, SpvOpPhi));)
        replace_value(c->m, phi, ir_phi_value(phi));
    ir_inst *loop = ir_merge_of(block);
    ir_remove(m, ir_terminator(block));
    while (next->insts.first)
        ir_move(m, next->insts.first, &block->insts, NULL);
    if (loop)
        ir_move(m, loop, &block->insts, ir_terminator(block));
    ir_replace_uses(m, next->id, block->id);
    ir_remove_block(m, next);
}

/* In reverse postorder, so that each instruction moves once. */
static void join_all(pass_context *c, ir_function *function, bool into_continue)
{
    const cfg *graph = cfg_of(c->m, function);
    nesting *nest = nesting_of(c->m, &c->scratch, graph);
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        ir_block *block = graph->nodes[i].block;
        while (block->function && ir_terminator(block)->op == SpvOpBranch) {
            ir_block *next = ir_block_at(c->m, ir_branch_target(ir_terminator(block)));
            if (next == block || cfg_node_of(graph, next)->pred_count != 1 ||
                !can_join(c->m, nest, block, next, into_continue))
                break;
            join(c, block, next);
        }
    }
}

static void merge_blocks(pass_context *c, ir_function *function)
{
    join_all(c, function, false);
}

/* A step of its own, which comes late because less can be inlined in a continue construct. */
static void merge_latches(pass_context *c, ir_function *function)
{
    join_all(c, function, true);
}

const pass pass_merge_blocks = {
    {"merge-blocks", NULL, "joins a block to its only predecessor"},
    .run_on_function = merge_blocks,
    .phases = PHASE_BODY,
    .needs_branches = true,
};

const pass pass_merge_latches = {
    {"merge-latches", NULL, "joins a loop's last block, if it is empty, to the continue target"},
    .run_on_function = merge_latches,
    .phases = PHASE_FINISH,
    .needs_branches = true,
};
