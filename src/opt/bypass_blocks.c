/* Sends a conditional branch past an arm that only branches. No instruction moves into or out of a construct,
 * so invocations reconverge where they did. */
#include "analysis/nesting.h"
#include "opt/context.h"

/* A break or a continue, which a conditional branch may take with no selection around it. */
static bool is_break_target(const nesting *nest, const ir_block *block)
{
    const ir_block *header = nest[block->index].merges;
    if (nest[block->index].continues)
        return nest[block->index].continues != block;
    return header && (ir_is_loop_header(header) || ir_terminator(header)->op == SpvOpSwitch);
}

static void bypass_arm(pass_context *c, const cfg *graph, const nesting *nest, ir_block *block, uint32_t side)
{
    ir_module *m = c->m;
    ir_inst *branch = ir_terminator(block);
    ir_block *arm = ir_block_at(m, branch->ops[side]);
    if (cfg_node_of(graph, arm)->pred_count != 1 || nest[arm->index].merges || nest[arm->index].continues ||
        !only_branches(m, arm))
        return;
    ir_block *target = ir_block_at(m, ir_branch_target(ir_terminator(arm)));
    if (target->id == branch->ops[3 - side] || target == arm || target->index <= block->index)
        return;
    if (c->is_structured && nest[target->index].merges != block && !is_break_target(nest, target))
        return;
    ir_set_operand(m, branch, side, target->id);
    ir_replace_uses(m, arm->id, block->id);
    ir_remove_block(m, arm);
}

/* In if (c) break;, the selection adds nothing once the branch goes straight to the exit. */
static void drop_idle_selection(pass_context *c, const cfg *graph, const nesting *nest, ir_block *block)
{
    ir_inst *merge = ir_merge_if(block, SpvOpSelectionMerge), *branch = ir_terminator(block);
    if (!merge || ir_selection_control(merge) || ir_if_true(branch) == ir_if_false(branch))
        return;
    for (uint32_t side = 1; side <= 2; side++)
        if (branch->ops[side] == ir_merge_label(merge) &&
            is_break_target(nest, ir_block_at(c->m, branch->ops[3 - side])) &&
            cfg_node_of(graph, ir_block_at(c->m, ir_merge_label(merge)))->pred_count == 1) {
            ir_remove(c->m, merge);
            return;
        }
}

static void bypass_blocks(pass_context *c, ir_function *function)
{
    const cfg *graph = cfg_of(c->m, function);
    const nesting *nest = nesting_of(c->m, &c->scratch, graph);
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        ir_block *block = graph->nodes[i].block;
        if (!block->function || ir_terminator(block)->op != SpvOpBranchConditional ||
            ir_if_true(ir_terminator(block)) == ir_if_false(ir_terminator(block)) || nest[i].is_fragile)
            continue;
        bypass_arm(c, graph, nest, block, 1);
        bypass_arm(c, graph, nest, block, 2);
        drop_idle_selection(c, graph, nest, block);
    }
}

const pass pass_bypass_blocks = {
    {"bypass-blocks", NULL, "sends branches past blocks that only branch"},
    .run_on_function = bypass_blocks,
    .phases = PHASE_BODY,
    .needs_branches = true,
};
