/* Freezing and folding specialization constants. */
#pragma once

#include "ir/ir.h"

ir_id spec_make_scalar(ir_module *m, ir_id type, uint64_t bits);
/* A constant that no specialization can change, or OpUndef. */
bool spec_is_plain(const ir_module *m, ir_id id);
/* The constant that an OpSpecConstantOp comes to, or 0. */
ir_id spec_fold_operation(ir_module *m, const ir_inst *inst);

/* These two make a scalar specialization constant a plain one. */
void spec_freeze(ir_module *m, ir_inst *constant, uint64_t bits);
void spec_freeze_default(ir_module *m, ir_inst *constant);
/* Makes a constant composite specializable if one of its members is, and says whether it did. */
bool spec_repair_composite(ir_module *m, ir_inst *inst);
/* Folds the operations and composites whose operands are plain. A length below 1 is an error. */
void spec_fold_all(ir_module *m);
