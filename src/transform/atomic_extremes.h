/* Atomic minima and maxima of integers, for passes that must do them in another way. */
#pragma once

#include "ir/ir.h"

/* Whether `inst` is one, and compares with a signedness that its memory does not have. */
bool is_extreme_of_other_sign(const ir_module *m, const ir_inst *inst);
/* What the atomic leaves where `old` was. */
ir_id extreme_with(ir_builder *b, const ir_inst *atomic, ir_id old);
