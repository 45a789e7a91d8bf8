#include "analysis/nesting.h"

static void place(nesting *n, nesting where)
{
    if (n->is_placed)
        return;
    where.merges = where.continues = NULL;
    where.is_placed = true;
    *n = where;
}

/* Places the blocks that the merge instruction names, and returns the nesting within its construct. */
static nesting enter(const ir_module *m, nesting *all, ir_block *header, const ir_inst *merge)
{
    nesting outside = all[header->index], inside = outside;
    nesting *after = &all[ir_block_at(m, ir_merge_label(merge))->index];
    place(after, outside);
    after->merges = header;

    bool is_switch = ir_terminator(header)->op == SpvOpSwitch;
    inside.header = header;
    inside.depth++;
    if (is_switch || merge->op == SpvOpLoopMerge)
        inside.breakable = header;
    inside.is_fragile |= outside.in_continue && (is_switch || merge->op == SpvOpLoopMerge);
    if (merge->op == SpvOpLoopMerge) {
        ir_block *target = ir_block_at(m, ir_continue_label(merge));
        inside.loop = header;
        inside.in_continue |= target == header;
        nesting continuing = inside;
        continuing.in_continue = true;
        place(&all[target->index], continuing);
        all[target->index].continues = header;
    }
    return inside;
}

/* A header comes before every block that breaks out of it, so an edge places only blocks of its own level. */
nesting *nesting_of(const ir_module *m, arena *a, const cfg *graph)
{
    nesting *all = ARENA_ARRAY(a, nesting, graph->count);
    all[0].is_placed = true;
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const cfg_node *node = &graph->nodes[i];
        const ir_inst *merge = ir_merge_of(node->block);
        nesting inside = merge ? enter(m, all, node->block, merge) : all[i];
        for (uint32_t k = 0; k < node->succ_count; k++)
            place(&all[node->succs[k]->index], inside);
    }
    return all;
}

static const ir_block *innermost_construct(const nesting *nest, const ir_block *block)
{
    return ir_is_loop_header(block) ? block : nest[block->index].header;
}

bool is_in_scope(const nesting *nest, const ir_block *there, const ir_block *here)
{
    if (nest[here->index].in_continue && innermost_loop(nest, here) == innermost_loop(nest, there))
        return false;
    const ir_block *scope = innermost_construct(nest, there), *around = innermost_construct(nest, here);
    while (scope && around && around != scope)
        around = nest[around->index].header;
    return !scope || around;
}

bool only_branches(const ir_module *m, const ir_block *block)
{
    const ir_inst *inst = block->insts.first;
    while (ir_is_debug(m, inst) && !ir_is_debug_op(m, inst, DEBUG_OP(Value)))
        inst = inst->next;
    return inst->op == SpvOpBranch;
}
