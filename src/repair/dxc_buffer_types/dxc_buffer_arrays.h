/* DXC's local arrays of buffers. */
#pragma once

#include "transform/pass.h"

/* Both are pointer types. */
bool points_to_array_of(const ir_module *m, ir_id whole, ir_id one);
void repair_buffer_arrays(pass_context *c);
