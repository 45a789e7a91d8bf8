/* What inlining needs done to a callee first. */
#ifndef SPVL_OPT_RETURNS_H
#define SPVL_OPT_RETURNS_H

#include "opt/context.h"

/* Leaves the function with at most one return, which is outside every construct. With `unreachable_too`, each
 * OpUnreachable counts as a return. The function must be pruned. */
void opt_unify_returns(pass_context *c, ir_function *function, bool unreachable_too);

#endif
