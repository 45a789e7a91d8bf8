/* Replaces an instruction with one copy for each of several cases, of which one counts at run time. The
 * caller then specializes each copy for its case.
 *
 *   Before:  %x = OpLoad %p     After:  switch %selector
 *                                         case A: %xa = OpLoad %p
 *                                         case B: %xb = OpLoad %p
 *                                       %x = OpPhi %xa %xb
 *
 * Two cases make an `if`. Implicit derivatives are undefined under a branch that neighbours do not take, so
 * with those every copy runs, and OpSelect picks the result. */
#pragma once

#include "ir/ir.h"

typedef struct {
    uint32_t tag; /* The selector's value. */
    /* Whether this case is chosen. The caller sets it if there is no selector. Where every copy runs,
     * dispatch sets it too, to a value that is defined before `copy`. */
    ir_id condition;
    ir_inst *copy; /* On return. */
} dispatch_case;

/* `selector` is a 32-bit integer, or 0 where each case has a `condition`. There are at least two cases. */
void dispatch(ir_module *m, ir_inst *inst, ir_id selector, dispatch_case *cases, uint32_t count);
