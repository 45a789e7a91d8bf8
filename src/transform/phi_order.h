/* Puts the phis of loop headers in a form that SPIRV-Cross translates correctly.
 *
 * It turns a header's phis into assignments, in their order, and writes a load from the continue construct
 * where its value is used. It fails to notice that a phi which indexes the load has been assigned by then:
 *
 *   %j = OpPhi ... %next        j++;
 *   %s = OpPhi ... %sum         s += d[j];
 *
 * So phis that index go last. Where one of those takes a loaded value itself, it takes a copy, for which
 * SPIRV-Cross declares a temporary. */
#ifndef SPVL_TRANSFORM_PHI_ORDER_H
#define SPVL_TRANSFORM_PHI_ORDER_H

#include "ir/ir.h"

void order_loop_phis(ir_module *m, ir_function *function);

#endif
