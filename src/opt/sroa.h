/* Scalar replacement of aggregates. */
#pragma once

#include "opt/context.h"

/* Splits a Function or Private variable if it can, and adds the pieces to `work`, which lives in `scratch`.
 */
void split_variable(pass_context *c, ir_inst *variable, ir_inst_vec *work);
