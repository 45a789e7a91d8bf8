#include "opt/rules.h"

typedef struct {
    pass_context *c;
    const cfg *graph;
    const nesting *nest;
    ir_block *block;
} branch_site;

/* The one target that a conditional branch or a switch can take, or NULL. */
static ir_block *only_target(pass_context *c, const ir_inst *branch)
{
    if (branch->op != SpvOpBranchConditional && branch->op != SpvOpSwitch)
        return NULL;
    uint64_t bits;
    if (ir_const_value(c->m, ir_condition(branch), &bits))
        return ir_block_at(c->m, ir_target_for(c->m, branch, bits));
    IR_EACH_ID_OPERAND(i, branch)
        if (i > IR_IF_TRUE && branch->ops[i] != ir_if_true(branch))
            return NULL;
    return ir_block_at(c->m, ir_if_true(branch));
}

/* Whether the edges from the construct to `target` would do without it: each is a plain branch from the
 * construct's own level. Those from `except`, and from what it dominates, do not count. */
static bool is_entered_plainly(const branch_site *s, const ir_block *target, const ir_block *except)
{
    const cfg_node *node = cfg_node_of(s->graph, target);
    for (uint32_t i = 0; i < node->pred_count; i++) {
        const ir_block *from = node->preds[i];
        if (from == s->block || !cfg_is_reachable(s->graph, from) || cfg_dominates(s->graph, target, from) ||
            (except && cfg_dominates(s->graph, except, from)))
            continue;
        if (s->nest[from->index].header != s->block || !branches_plainly(from))
            return false;
    }
    return true;
}

static ir_block *branch_to(pass_context *c, ir_block *block, ir_block *target)
{
    ir_rewrite(c->m, ir_terminator(block), SpvOpBranch, 0, &target->id, 1);
    return target;
}

static bool is_exit(const branch_site *s, const ir_block *target)
{
    return s->nest[target->index].header != s->block || s->nest[target->index].continues;
}

static ir_block *fold_selection(const branch_site *s, ir_inst *merge, ir_block *target)
{
    ir_module *m = s->c->m;
    const cfg_node *node = cfg_node_of(s->graph, s->block);
    const ir_block *dying = NULL;
    for (uint32_t i = 0; i < node->succ_count && !is_exit(s, target); i++) {
        const ir_block *arm = node->succs[i];
        if (!is_exit(s, arm) && !is_entered_plainly(s, arm, NULL))
            return NULL;
        if (arm != target && !is_exit(s, arm) && cfg_node_of(s->graph, arm)->pred_count == 1)
            dying = arm;
    }
    if (is_exit(s, target) || is_entered_plainly(s, ir_block_at(m, ir_merge_label(merge)), dying)) {
        ir_remove(m, merge);
        return branch_to(s->c, s->block, target);
    }
    ir_inst *branch = ir_terminator(s->block);
    if (branch->op != SpvOpSwitch || branch->count == 2)
        return NULL;
    ir_rewrite(m, branch, SpvOpSwitch, 0,
               WORDS(ir_selector(branch), target->id)); /* It is still broken out of. */
    return target;
}

/* A loop whose back edge is never taken, as in do {} while (false), becomes straight code. */
static void dissolve_loop(const branch_site *s, ir_inst *merge)
{
    ir_module *m = s->c->m;
    ir_block *after = ir_block_at(m, ir_merge_label(merge)), *last = ir_block_at(m, ir_continue_label(merge));
    bool is_reached = cfg_is_reachable(s->graph, last);
    if (last == s->block ||
        (is_reached && (ir_merge_of(last) || only_target(s->c, ir_terminator(last)) != after)))
        return;
    if (ir_terminator(s->block)->op != SpvOpBranch || !is_entered_plainly(s, after, last) ||
        !is_entered_plainly(s, last, NULL))
        return;
    ir_remove(m, merge);
    if (is_reached)
        branch_to(s->c, last, after);
    else
        ir_rewrite(m, ir_terminator(last), SpvOpUnreachable, 0, NULL, 0); /* The stub is now for pruning. */
}

static bool drops_back_edge(const branch_site *s, const ir_block *target)
{
    const cfg_node *node = cfg_node_of(s->graph, s->block);
    for (uint32_t i = 0; i < node->succ_count; i++)
        if (node->succs[i] != target && node->succs[i]->index <= s->block->index &&
            ir_is_loop_header(node->succs[i]))
            return true;
    return false;
}

ir_block *opt_fold_branch(pass_context *c, const cfg *graph, const nesting *nest, ir_block *block)
{
    branch_site s = {c, graph, nest, block};
    ir_inst *merge = ir_merge_of(block);
    bool is_loop = merge && merge->op == SpvOpLoopMerge;
    const nesting *where = &nest[block->index];
    ir_block *target = only_target(c, ir_terminator(block));
    if (where->is_fragile || (is_loop && where->in_continue) || (target && drops_back_edge(&s, target)))
        return NULL;
    if (merge && !is_loop)
        return target ? fold_selection(&s, merge, target) : NULL;
    if (target)
        branch_to(c, block, target);
    if (is_loop)
        dissolve_loop(&s, merge);
    return target;
}
