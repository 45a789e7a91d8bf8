/* Mends what llvm-spirv gets wrong in ordinary kernels. Drivers take these modules and the validator does
 * not. The first two would break what the verifier promises to every pass, so this part of address-space runs
 * before it.
 *
 *   - Blocks keep LLVM's order, in which one may stand before its dominator: they are sorted.
 *   - A DebugValue may stand before the value that it describes: it goes.
 *   - An instruction that a phi names before its definition gets its NoSignedWrap twice: one goes.
 *
 * Requires: only what the reader guarantees. */
#ifndef SPVL_LOWER_TRANSLATOR_SLIPS_H
#define SPVL_LOWER_TRANSLATOR_SLIPS_H

#include "ir/module.h"

/* Returns how many it mended. */
uint32_t mend_translator_slips(ir_module *m);

#endif
