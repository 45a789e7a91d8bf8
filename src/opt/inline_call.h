/* Replaces a call with a copy of its callee's body. */
#ifndef OPT_INLINE_CALL_H
#define OPT_INLINE_CALL_H

#include "opt/context.h"

/* The callee must have been through opt_unify_returns. `ids` receives the new id of each of the callee's, and
 * lives in `scratch`. An image that is passed is left in the caller's block, for rematerialize_uses. */
void opt_inline_call(optimizer *o, ir_inst *call, map *ids);

#endif
