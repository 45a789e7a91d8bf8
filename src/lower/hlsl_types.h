/* Repairs three ways in which DXC mistypes its buffer aliases. They are not even well formed, so this runs
 * before the verifier, and relies on nothing that the reader has not checked.
 *
 * Leaves: everything else, for the verifier to name. */
#ifndef SPVL_LOWER_HLSL_TYPES_H
#define SPVL_LOWER_HLSL_TYPES_H

#include "ir/module.h"

/* Says whether it changed anything. */
bool repair_hlsl_types(ir_module *m);

#endif
