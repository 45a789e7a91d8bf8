/* Bit casts in forms that SPIRV-Cross translates. docs/consumers.md says what it makes of the others. */
#pragma once

#include "ir/ir.h"

/* What to cast to `type` in place of `value`: the value itself, or another with the same bits. */
ir_id as_castable(ir_builder *b, ir_id value, ir_id type);
/* Returns `value` if it has the type already. */
ir_id cast_bits(ir_builder *b, ir_id type, ir_id value);
