/* Gets rid of blocks that only branch, and joins a block to its only predecessor. No instruction moves into
 * or out of a construct, so invocations reconverge where they did. */
#include "opt/nesting.h"
#include "opt/steps.h"

static bool only_branches(const ir_module *m, const ir_block *block)
{
    const ir_inst *inst = block->insts.first;
    while (ir_is_debug(m, inst) && !ir_is_debug_op(m, inst, NonSemanticShaderDebugInfo100DebugValue))
        inst = inst->next;
    return inst->op == SpvOpBranch;
}

/* A break or a continue, which a conditional branch may take with no selection around it. */
static bool is_break_target(const nesting *nest, const ir_block *block)
{
    const ir_block *header = nest[block->index].merges;
    if (nest[block->index].continues)
        return nest[block->index].continues != block;
    return header && (ir_is_loop_header(header) || ir_terminator(header)->op == SpvOpSwitch);
}

static void bypass_arm(optimizer *o, const cfg *graph, const nesting *nest, ir_block *block, uint32_t side)
{
    ir_module *m = o->m;
    ir_inst *branch = ir_terminator(block);
    ir_block *arm = ir_block_at(m, branch->ops[side]);
    if (cfg_node_of(graph, arm)->pred_count != 1 || nest[arm->index].merges || nest[arm->index].continues ||
        !only_branches(m, arm))
        return;
    ir_block *target = ir_block_at(m, ir_terminator(arm)->ops[0]);
    if (target->id == branch->ops[3 - side] || target == arm || target->index <= block->index)
        return;
    if (o->is_structured && nest[target->index].merges != block && !is_break_target(nest, target))
        return;
    ir_set_operand(m, branch, side, target->id);
    ir_replace_uses(m, arm->id, block->id);
    ir_remove_block(m, arm);
}

/* In if (c) break;, the selection adds nothing once the branch goes straight to the exit. */
static void drop_idle_selection(optimizer *o, const cfg *graph, const nesting *nest, ir_block *block)
{
    ir_inst *merge = ir_merge_if(block, SpvOpSelectionMerge), *branch = ir_terminator(block);
    if (!merge || merge->ops[1] || branch->ops[1] == branch->ops[2])
        return;
    for (uint32_t side = 1; side <= 2; side++)
        if (branch->ops[side] == merge->ops[0] &&
            is_break_target(nest, ir_block_at(o->m, branch->ops[3 - side])) &&
            cfg_node_of(graph, ir_block_at(o->m, merge->ops[0]))->pred_count == 1) {
            ir_remove(o->m, merge);
            return;
        }
}

void opt_bypass_empty_blocks(optimizer *o, ir_function *function)
{
    opt_begin_step(o);
    const cfg *graph = cfg_of(o->m, function);
    const nesting *nest = nesting_of(o, graph);
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        ir_block *block = graph->nodes[i].block;
        if (!block->function || ir_terminator(block)->op != SpvOpBranchConditional ||
            ir_terminator(block)->ops[1] == ir_terminator(block)->ops[2] || nest[i].is_fragile)
            continue;
        bypass_arm(o, graph, nest, block, 1);
        bypass_arm(o, graph, nest, block, 2);
        drop_idle_selection(o, graph, nest, block);
    }
}

/* The one conditional branch, directly in the switch, to which all of its breaks belong; or NULL. */
static ir_block *only_fork(const cfg *graph, const nesting *nest, const ir_block *header,
                           const ir_block *exit)
{
    const cfg_node *node = cfg_node_of(graph, exit);
    ir_block *fork = NULL;
    for (uint32_t i = 0; i < node->pred_count; i++) {
        ir_block *from = node->preds[i],
                 *owner = opt_branches_plainly(from) ? nest[from->index].header : from;
        if (owner == header)
            continue;
        if (!owner || (fork && fork != owner))
            return NULL;
        fork = owner;
    }
    bool is_fork = fork && nest[fork->index].header == header && !ir_is_loop_header(fork) &&
                   ir_terminator(fork)->op == SpvOpBranchConditional;
    return is_fork ? fork : NULL;
}

/* An inlined early return, switch (0) { default: if (c) { a; break; } b; }, is if (c) a; else b;. */
static void unwrap(optimizer *o, const cfg *graph, const nesting *nest, ir_block *header)
{
    ir_module *m = o->m;
    ir_inst *branch = ir_terminator(header), *merge = ir_merge_of(header);
    if (branch->op != SpvOpSwitch || branch->count != 2 || !merge)
        return;
    ir_block *fork = only_fork(graph, nest, header, ir_block_at(m, merge->ops[0]));
    if (!fork)
        return;
    ir_inst *inner = ir_merge_of(fork);
    if (inner) {
        const cfg_node *rest = cfg_node_of(graph, ir_block_at(m, inner->ops[0]));
        if (rest->pred_count > 1 ||
            (rest->pred_count && rest->preds[0] != fork && !opt_branches_plainly(rest->preds[0])))
            return;
        ir_set_operand(m, inner, 0, merge->ops[0]);
        ir_remove(m, merge);
    } else {
        ir_move(m, merge, &fork->insts, ir_terminator(fork));
    }
    ir_rewrite(m, branch, SpvOpBranch, 0, &branch->ops[1], 1);
}

void opt_unwrap_switches(optimizer *o, ir_function *function)
{
    if (!ir_may_hold(o->m, SpvOpSwitch))
        return;

    opt_begin_step(o);
    const cfg *graph = cfg_of(o->m, function);
    const nesting *nest = nesting_of(o, graph);
    for (uint32_t i = 0; i < graph->reachable_count; i++)
        unwrap(o, graph, nest, graph->nodes[i].block);
}

static bool leads_back_to(const ir_block *block, const ir_block *loop)
{
    const ir_inst *branch = ir_terminator(block);
    if (branch->op == SpvOpBranchConditional)
        return branch->ops[1] == loop->id || branch->ops[2] == loop->id;
    return branch->op == SpvOpBranch && branch->ops[0] == loop->id;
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

static void join(optimizer *o, ir_block *block, ir_block *next)
{
    ir_module *m = o->m;
    for (ir_inst *phi; (phi = ir_next_in_run(m, next->insts.first, SpvOpPhi));)
        opt_replace(o, phi, phi->ops[0]);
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
void opt_merge_blocks(optimizer *o, ir_function *function, bool into_continue)
{
    opt_begin_step(o);
    const cfg *graph = cfg_of(o->m, function);
    nesting *nest = nesting_of(o, graph);
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        ir_block *block = graph->nodes[i].block;
        while (block->function && ir_terminator(block)->op == SpvOpBranch) {
            ir_block *next = ir_block_at(o->m, ir_terminator(block)->ops[0]);
            if (next == block || cfg_node_of(graph, next)->pred_count != 1 ||
                !can_join(o->m, nest, block, next, into_continue))
                break;
            join(o, block, next);
        }
    }
}
