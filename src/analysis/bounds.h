/* Whether an index stays within its array or vector. With a physical pointer it need not: it may run on into
 * the rest of the object, as C's casts to a flat array do. */
#pragma once

#include "ir/ir.h"

/* True only where the index itself shows it: a constant, a mask or a remainder. `type` is what it indexes. */
bool index_is_in_range(const ir_module *m, ir_id type, ir_id index);

/* Whether the pointer is physical, and one of the indices that follow it may leave what it indexes. */
bool indices_may_overrun(const ir_module *m, ir_id pointer, const ir_id *indices, uint32_t count);
