/* The values that specialization constants are frozen to. */
#pragma once

#include "ir/ir.h"

/* The bits of a scalar of the type. Returns NULL, or what the text should have been. */
const char *spec_parse(ir_module *m, const ir_inst *type, const char *text, uint64_t *bits);

ir_id spec_make_scalar(ir_module *m, ir_id type, uint64_t bits);
/* A constant that no specialization can change, or OpUndef. */
bool spec_is_plain(const ir_module *m, ir_id id);
/* The constant that an OpSpecConstantOp comes to, or 0. */
ir_id spec_fold_operation(ir_module *m, const ir_inst *inst);
