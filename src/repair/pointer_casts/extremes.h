/* Atomic minima and maxima on memory of the other signedness.
 *
 * They are valid, but GLSL's take their signedness from the memory's type, and SPIRV-Cross ignores the
 * opcode's. So those that a cast would leave become loops:
 *
 *   Before:  old = atomicMin(*(int *)&word, x);     After:  old = x;
 *                                                           do {
 *                                                               expected = old;
 *                                                               least = min(int(expected), x);
 *                                                               old = atomicCompSwap(word, expected, least);
 *                                                           } while (old != expected && !is_helper); */
#pragma once

#include "ir/ir.h"

/* Replaces the atomic, and splits its block. `helper_flag` is from track_helper_invocations. */
void exchange_in_loop(ir_module *m, ir_inst *atomic, ir_id helper_flag);
