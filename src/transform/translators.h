/* Rewrites of valid forms that a translator misreads. docs/consumers.md lists them. */
#pragma once

#include "ir/ir.h"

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
void order_loop_phis(ir_module *m, ir_function *function);

/* LLVM wants a phi to list a predecessor once for each edge, SPIR-V once in all, and llvm-spirv makes up the
 * difference in neither direction. So where several edges of a branch lead to a phi, they first meet in a
 * block of their own, and the phi lists that once. */
void merge_parallel_edges(ir_module *m, arena *a, ir_block *block);

/* Makes lifetime markers readable by llvm-spirv.
 *
 * For a start it casts the pointer to bytes, and for a stop it reuses the cast of any start of that pointer,
 * whether or not that dominates the stop. So where one does not, the stop gets a pointer of its own. */
void separate_lifetime_stops(ir_module *m, ir_function *function);
