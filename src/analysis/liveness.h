/* Where the memory of a function's local variables is in use. */
#pragma once

#include "ir/ir.h"

/* Every path to an access passes a start with no stop after it, and no value is read across either. A point
 * lies directly before the instruction that names it; where a stop and a start share one, the stop is
 * first. */
typedef struct {
    ir_inst *variable;
    ir_inst_vec starts, stops;
} live_range;

typedef VEC(live_range) live_range_vec;

/* Covers the variables that are only loaded, stored, copied and used by atomics. One with an initializer, a
 * volatile access or a lifetime marker is left out too. */
live_range_vec liveness_of(ir_module *m, arena *a, ir_function *function);
