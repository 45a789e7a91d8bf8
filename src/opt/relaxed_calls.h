/* Front ends pass arguments through locals. Passing them by value meets two faults, where some values have
 * RelaxedPrecision. */
#pragma once

#include "transform/pass.h"

/* NVIDIA's driver computes a relaxed float in 16 bits, and does not widen it for a call: the callee gets
 * other bits, or the pipeline fails. So such an argument goes through an exact local. OpCopyObject would not
 * do. */
void widen_relaxed_arguments(pass_context *c, ir_function *function);

/* For arithmetic at another precision than its operand's, SPIRV-Cross names a copy of the operand, but fails
 * to declare that of a parameter. So such arithmetic takes an OpCopyObject of the parameter. */
void copy_mixed_parameters(pass_context *c, ir_function *function);
