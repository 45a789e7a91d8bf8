/* Repairs what llvm-spirv gets wrong in ordinary kernels. PoCL takes these modules and the validator does
 * not. The first five would break what the verifier promises to every pass, so this part of address-space
 * runs before it.
 *
 *   - Blocks keep LLVM's order, in which one may stand before its dominator: they are sorted.
 *   - A variable stands where LLVM had its alloca: it moves to the start of the function.
 *   - An OpLoopMerge stands before the comparison that its branch tests: it moves.
 *   - A phi lists a predecessor once for each case of its switch that leads there: the cases meet first.
 *   - A DebugValue may stand before the value that it describes: it goes.
 *   - An instruction that a phi names before its definition gets its NoSignedWrap twice: one goes.
 *   - An OpConstantComposite holds cast pointers, which only an OpSpecConstantComposite may: it becomes one.
 *
 * Requires: only what the reader guarantees. */
#ifndef REPAIR_LLVM_SPIRV_H
#define REPAIR_LLVM_SPIRV_H

#include "ir/ir.h"

/* Each returns how many it repaired. The first repairs the first five, which the verifier would refuse. */
uint32_t repair_translator_order(ir_module *m);
uint32_t repair_translator_slips(ir_module *m);

#endif
