/* Makes lifetime markers readable by llvm-spirv.
 *
 * For a start it casts the pointer to bytes, and for a stop it reuses the cast of any start of that pointer,
 * whether or not that dominates the stop. So where one does not, the stop gets a pointer of its own. */
#ifndef SPVL_TRANSFORM_LIFETIME_STOPS_H
#define SPVL_TRANSFORM_LIFETIME_STOPS_H

#include "ir/ir.h"

void separate_lifetime_stops(ir_module *m, ir_function *function);

#endif
