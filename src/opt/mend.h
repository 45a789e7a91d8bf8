/* What inlining needs done to control flow and to the values that cross it. */
#ifndef SPVL_OPT_MEND_H
#define SPVL_OPT_MEND_H

#include "opt/context.h"

/* Leaves the function with at most one return, which is outside every construct. With `unreachable_too`, each
 * OpUnreachable counts as a return. The function must be pruned. */
void opt_unify_returns(optimizer *o, ir_function *function, bool unreachable_too);

/* Makes each image again in the blocks that use it. Where a definition no longer dominates a use, makes a
 * pointer again, and passes any other value through a local. */
void rematerialize_uses(optimizer *o, ir_function *function);

#endif
