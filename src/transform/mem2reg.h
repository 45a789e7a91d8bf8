/* mem2reg: turns a local that is only loaded and stored whole into SSA values. This is Cytron's construction,
 * with phis on the iterated dominance frontier of the stores, pruned by liveness. The local's DebugDeclare
 * becomes a DebugValue at each store and phi.
 *
 * Leaves: a variable that holds a handle or a logical pointer, since those may not meet in a phi. */
#pragma once

#include "transform/pass.h"

/* The function must be pruned. N variables that meet at a join of N edges need N * N pairs, so phis that are
 * far larger than the accesses which they replace draw on `budget`, in words. Past that, a variable stays in
 * memory. */
void mem2reg(pass_context *c, ir_function *function, uint64_t *budget);
/* For the locals whose ids start at `first_new` and whose types have a layout, which Vulkan forbids in a
 * local. */
void promote_new_aggregates(pass_context *c, ir_function *function, ir_id first_new);
