/* Refuses the accesses that have no legal form, once all access paths are known and before anything is
 * rewritten. */
#pragma once

#include "pointer/flow.h"

bool check_accesses(flow *f);

/* Whether operand `i` can be used with the access path. It cannot with null, nor write to read-only memory:
 * such an access is undefined, so the output need not make it. */
bool access_is_possible(const flow *f, const ir_inst *inst, uint32_t i, path_id id);
