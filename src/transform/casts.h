/* Bit casts in forms that SPIRV-Cross translates. docs/consumers.md says what it makes of the others. */
#pragma once

#include "ir/ir.h"

/* What to cast in place of `value`: the value itself, or an equal pointer. */
ir_id as_castable(ir_builder *b, ir_id value);
/* Whether GLSL lacks the cast, and cast_bits makes it of others that it has. */
bool is_cast_in_steps(ir_module *m, ir_id from, ir_id to);
/* Returns `value` if it has the type already. */
ir_id cast_bits(ir_builder *b, ir_id type, ir_id value);
