/* Takes away the edges that a branch never follows, and with them the selection or loop where that leaves the
 * control flow structured. prune_blocks must follow. */
#ifndef SPVL_OPT_BRANCHES_H
#define SPVL_OPT_BRANCHES_H

#include "analysis/nesting.h"
#include "opt/context.h"

/* `graph` and `nest` may date from before earlier calls. Returns the one block that the terminator now leads
 * to, or NULL if it is unchanged. */
ir_block *opt_fold_branch(pass_context *c, const cfg *graph, const nesting *nest, ir_block *block);

#endif
