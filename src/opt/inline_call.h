/* Replaces a call with a copy of its callee's body. */
#ifndef SPVL_OPT_INLINE_CALL_H
#define SPVL_OPT_INLINE_CALL_H

#include "opt/context.h"

/* The callee must have been through opt_unify_returns. `ids` receives the new id of each of the callee's, and
 * lives in `scratch`. An image that is passed is left in the caller's block, for rematerialize_uses. */
void opt_inline_call(pass_context *c, ir_inst *call, map *ids);

#endif
