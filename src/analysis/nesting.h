/* Where each block stands among its function's selections and loops, found in one sweep in reverse postorder.
 */
#pragma once

#include "analysis/cfg.h"

/* A header counts as outside its own construct. Without merge instructions, every block is at the top. */
typedef struct {
    ir_block *header, *loop; /* Of the innermost construct, and of the innermost loop. */
    ir_block *breakable;     /* The header of the innermost loop or switch. */
    ir_block *merges;        /* The header whose merge block this is. */
    ir_block *continues;     /* The header whose continue target this is. */
    uint32_t depth;
    bool is_placed; /* Reachable, or named by the merge instruction of a reachable block. */
    bool in_continue;
    /* It is in a loop or switch within a continue construct, where no edge may be removed: SPIR-V wants every
     * path there to lead to the back edge, even one from an unreachable merge block. */
    bool is_fragile;
} nesting;

/* By `block->index`. */
nesting *nesting_of(const ir_module *m, arena *a, const cfg *graph);

/* Whether, in a language with braces, what the block `there` declares can be named in another block that it
 * dominates. A continue construct counts as outside its loop's braces. */
bool is_in_scope(const nesting *nest, const ir_block *there, const ir_block *here);

/* Whether it holds nothing but an OpBranch and source positions. */
bool only_branches(const ir_module *m, const ir_block *block);

/* Whether it ends in an OpBranch, and is no header. */
static inline bool branches_plainly(const ir_block *block)
{
    return ir_terminator(block)->op == SpvOpBranch && !ir_merge_of(block);
}

/* A loop's header counts as in it. NULL outside loops. */
static inline const ir_block *innermost_loop(const nesting *nest, const ir_block *block)
{
    return ir_is_loop_header(block) ? block : nest[block->index].loop;
}

/* The headers of the loops that a block is in, from the innermost outward. */
#define EACH_LOOP_AROUND(header, nest, block)                                                                \
    for (const ir_block *header = innermost_loop(nest, block); header; header = (nest)[header->index].loop)
