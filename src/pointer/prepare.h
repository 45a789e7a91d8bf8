/* Rewrites that leave the analysis fewer forms to know. */
#pragma once

#include "pointer/policy.h"

/* An OpCopyMemory of a carrier becomes a load and a store. An OpImageTexelPointer into a holder takes the
 * image that it holds, and so means the descriptor which that came from. */
void prepare_accesses(const policy *p);

/* A local copy of a long or open descriptor array, whose elements nothing assigns to, becomes a pointer to
 * the array. So it keeps its one index, where each element would otherwise be an access path of its own. */
void prepare_descriptor_arrays(ir_module *m, arena *a);

/* Makes a Function variable Private, which means the same where nothing recurses. */
void prepare_private(ir_module *m, ir_inst *variable);
