/* Converts values between layouts. */
#pragma once

#include "ir/ir.h"

/* A longer array may be converted in a loop. */
enum { LONGEST_UNROLLED_COERCION = 32 };

/* The value as one of `type`, which may differ in layout, and in whether booleans are integers. Reports any
 * other difference against `user`. */
ir_id coerce_value(ir_builder *b, const ir_inst *user, ir_id value, ir_id type);
/* The same for a constant or a global OpUndef that differs only in layout. One that cannot be taken apart
 * stays as it is. */
ir_id coerce_constant(ir_module *m, ir_id constant, ir_id type);
