/* A function's control flow and dominators. */
#pragma once

#include "ir/ir.h"

typedef struct {
    ir_block *block;
    ir_block **preds, **succs; /* Each block once. Predecessors include unreachable ones. */
    uint32_t pred_count, succ_count;
    ir_block *idom;        /* NULL for the entry block and for unreachable ones. */
    uint32_t enter, leave; /* Its subtree is [enter, leave) in a preorder of the dominator tree. */
} cfg_node;

typedef struct cfg {
    /* By `block->index`: the reachable blocks in reverse postorder, then the others. */
    cfg_node *nodes;
    uint32_t count, reachable_count;
} cfg;

/* Made on demand, and kept until a block, or a terminator's targets, change. An outdated one can still be
 * read until the next call for the same function. */
const cfg *cfg_of(ir_module *m, ir_function *function);

static inline const cfg_node *cfg_node_of(const cfg *graph, const ir_block *block)
{
    return &graph->nodes[block->index];
}

static inline bool cfg_is_reachable(const cfg *graph, const ir_block *block)
{
    return block->index < graph->reachable_count;
}

/* Constant time. A block dominates itself; an unreachable one has nothing to do with any other. */
bool cfg_dominates(const cfg *graph, const ir_block *a, const ir_block *b);
/* Whether each block of the function stands after its dominators, as SPIR-V requires. */
bool cfg_is_in_order(const cfg *graph, arena *a, const ir_function *function);

/* The dominance frontier of each block, by index. */
ir_block_vec *cfg_frontiers(const cfg *graph, arena *a);
/* Puts blocks of the current graph in reverse postorder. */
void cfg_sort_blocks(ir_block_vec *blocks);
