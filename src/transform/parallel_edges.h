/* LLVM wants a phi to list a predecessor once for each edge, SPIR-V once in all, and llvm-spirv makes up the
 * difference in neither direction. So where several edges of a branch lead to a phi, they first meet in a
 * block of their own, and the phi lists that once. */
#ifndef SPVL_TRANSFORM_PARALLEL_EDGES_H
#define SPVL_TRANSFORM_PARALLEL_EDGES_H

#include "ir/ir.h"

void merge_parallel_edges(ir_module *m, arena *a, ir_block *block);

#endif
