/* Computes in each function the constants that a translator cannot take as declarations. */
#pragma once

#include "transform/pass.h"

/* Emits the value of a scalar constant. */
typedef ir_id scalar_maker(pass_context *c, ir_builder *b, const ir_inst *constant);

/* Moves the constants that `is_moved` accepts, and all that are made from them. Each function that uses one
 * computes it at its start, and an initializer becomes a store. `make_scalar` may be NULL if no scalar moves.
 */
void move_constants_into_code(pass_context *c, bool (*is_moved)(const ir_module *m, const ir_inst *constant),
                              scalar_maker *make_scalar);
