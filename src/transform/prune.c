#include "transform/prune.h"

#include "analysis/nesting.h"

static void remove_until(pass_context *c, ir_block *block, const ir_inst *end)
{
    while (block->insts.first != end)
        ir_discard(c->m, block->insts.first);
}

static void make_stub(pass_context *c, ir_block *block, const ir_block *loop)
{
    ir_inst *last = ir_terminator(block);
    remove_until(c, block, last);
    if (!loop && last->op != SpvOpUnreachable)
        ir_rewrite(c->m, last, SpvOpUnreachable, 0, NULL, 0);
    if (loop && (last->op != SpvOpBranch || ir_branch_target(last) != loop->id))
        ir_rewrite(c->m, last, SpvOpBranch, 0, &loop->id, 1);
}

/* Keeps the pairs of reachable predecessors. Along the edge from a stub, a phi keeps its own value. */
static void update_phis(pass_context *c, const cfg *graph, const cfg_node *node)
{
    ir_module *m = c->m;
    ir_block *block = node->block;
    if (!ir_next_in_run(m, block->insts.first, SpvOpPhi))
        return;
    for (uint32_t i = 0; i < node->pred_count; i++)
        if (cfg_is_reachable(graph, node->preds[i]))
            pass_set_mark(c, node->preds[i]->id, block->id);
    const ir_inst *loop = ir_merge_if(block, SpvOpLoopMerge);
    ir_id stub = loop && !cfg_is_reachable(graph, ir_block_at(m, ir_continue_label(loop)))
                     ? ir_continue_label(loop)
                     : 0;

    u32_vec pairs = {0};
    IR_EACH_PHI(phi, m, block) {
        bool has_stub = false;
        pairs.count = 0;
        for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
            if (pass_mark(c, phi->ops[i + 1]) == block->id)
                u32_vec_append(&c->scratch, &pairs, &phi->ops[i], 2);
            has_stub |= phi->ops[i] == phi->id && phi->ops[i + 1] == stub;
        }
        if (stub)
            u32_vec_append(&c->scratch, &pairs, WORDS(phi->id, stub));
        if (pairs.count != phi->count || (stub && !has_stub))
            ir_rewrite(m, phi, SpvOpPhi, phi->type, pairs.items, pairs.count);
    }
}

/* The `i`th edge to follow from a block, or NULL. Merge blocks come first, so that they are laid out last. */
static ir_block *layout_edge(const ir_module *m, const cfg_node *node, uint32_t i)
{
    const ir_inst *merge = ir_merge_of(node->block);
    uint32_t named = !merge ? 0 : merge->op == SpvOpLoopMerge ? 2 : 1;
    if (i < named)
        return ir_block_at(m, merge->ops[i]);
    return i - named < node->succ_count ? node->succs[node->succ_count - 1 - (i - named)] : NULL;
}

/* Each block moves behind the entry block as the search leaves it. */
void lay_out_blocks(pass_context *c, ir_function *function)
{
    const cfg *graph = cfg_of(c->m, function);
    uint32_t *next_edge = ARENA_ARRAY(&c->scratch, uint32_t, graph->count);
    ir_block_vec path = {0};
    VEC_PUSH(&c->scratch, &path, function->first);
    while (path.count) {
        ir_block *block = VEC_LAST(&path);
        ir_block *next = layout_edge(c->m, cfg_node_of(graph, block), next_edge[block->index]++);
        if (next && !next_edge[next->index])
            VEC_PUSH(&c->scratch, &path, next);
        else if (!next && --path.count)
            ir_move_block(c->m, block, function->first);
    }
}

bool prune_blocks(pass_context *c, ir_function *function)
{
    if (function->first == function->last)
        return true;
    pass_clear_scratch(c);
    const cfg *graph = cfg_of(c->m, function);
    const nesting *nest = graph->reachable_count < graph->count ? nesting_of(c->m, &c->scratch, graph) : NULL;
    for (uint32_t i = graph->reachable_count; i < graph->count; i++)
        if (c->is_structured && nest[i].merges && nest[i].in_continue)
            return false;

    for (uint32_t i = 0; i < graph->reachable_count; i++)
        update_phis(c, graph, &graph->nodes[i]);
    for (uint32_t i = graph->reachable_count; i < graph->count; i++) {
        ir_block *block = graph->nodes[i].block;
        if (nest[i].is_placed) {
            make_stub(c, block, nest[i].continues);
        } else {
            remove_until(c, block, ir_terminator(block));
            ir_remove_block(c->m, block);
        }
    }
    graph = cfg_of(c->m, function);
    if (!cfg_is_in_order(graph, &c->scratch, function))
        lay_out_blocks(c, function);
    return true;
}
