/* Front ends keep values in locals. Without those, values with and without RelaxedPrecision meet in ways that
 * a driver and a translator get wrong. */
#pragma once

#include "transform/pass.h"

/* NVIDIA's driver computes a relaxed float in 16 bits, and in three places fails to convert between that and
 * 32. The result is other bits, or a pipeline that fails:
 *
 *   - a relaxed argument of a call;
 *   - an exact select between two relaxed values;
 *   - a loop's phi whose back edge brings a value from ahead of the phi, of the other precision.
 *
 * Such a value goes through a local. The driver looks through OpCopyObject. */
void convert_through_locals(pass_context *c, ir_function *function);

/* For arithmetic at another precision than its operand's, SPIRV-Cross names a copy of the operand, but fails
 * to declare that of a parameter. So such arithmetic takes an OpCopyObject of the parameter. */
void copy_mixed_parameters(pass_context *c, ir_function *function);
