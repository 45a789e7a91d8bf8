/* Rewrites of one instruction, which simplify.c applies until none is left.
 *
 * Each returns 0 if it does not apply, the instruction's own id if it changed the instruction in place, or
 * else an equal value. None leaves the function with more live instructions. The caller checks the value's
 * type. */
#pragma once

#include "analysis/nesting.h"
#include "opt/constants.h"

ir_id opt_fold(pass_context *c, const ir_inst *inst);
ir_id opt_simplify_algebra(pass_context *c, ir_inst *inst);
ir_id opt_simplify_composite(pass_context *c, ir_inst *inst);
ir_id opt_simplify_chain(pass_context *c, ir_inst *inst);
ir_id opt_cut_unused_components(pass_context *c, ir_inst *extract);
ir_id opt_group_uniform_factors(pass_context *c, ir_inst *inst);

/* The constant that `op` gives for two constants, or 0. */
ir_id opt_fold_pair(pass_context *c, SpvOp op, ir_id type, ir_id a, ir_id b);

/* Rewrites the instruction in place, and drops the promises that were made of its old operands. */
ir_id opt_become(pass_context *c, ir_inst *inst, SpvOp op, const uint32_t *ops, uint32_t count);

/* Takes away the edges that a branch never follows, and with them the selection or loop where that leaves the
 * control flow structured. prune_blocks must follow.
 *
 * `graph` and `nest` may date from before earlier calls. Returns the one block that the terminator now leads
 * to, or NULL if it is unchanged. */
ir_block *opt_fold_branch(pass_context *c, const cfg *graph, const nesting *nest, ir_block *block);
