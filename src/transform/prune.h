/* Deletes unreachable blocks, and repairs phis and the order of blocks after edges were taken away.
 *
 * An unreachable block that a merge instruction names must stay. It becomes a stub: OpUnreachable for a merge
 * block, and the back edge for a continue target. */
#pragma once

#include "transform/pass.h"

/* Says whether the function is now pruned. A shader's function with an unreachable merge block in a continue
 * construct is left as it is, since no stub is valid there. */
bool prune_blocks(pass_context *c, ir_function *function);
/* Puts the blocks in reverse postorder, with each construct ahead of its merge block. */
void lay_out_blocks(pass_context *c, ir_function *function);
