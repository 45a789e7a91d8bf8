/* Front ends keep values in locals. Without those, values with and without RelaxedPrecision meet in ways that
 * a driver and a translator get wrong. */
#pragma once

#include "transform/pass.h"

/* Puts a local or a copy between such values. */
void separate_precisions(pass_context *c, ir_function *function);
