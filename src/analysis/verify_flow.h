/* The half of the verifier that needs the control flow graph. Both functions require ir_verify. */
#pragma once

#include "ir/ir.h"

/* Guarantees: variables open the entry block, which nothing branches to, and phis open the others, with one
 * value for each predecessor. A definition dominates its reachable uses, and a block stands after its
 * dominators. A merge instruction stands before a branch of its kind, and dominates a merge block of its own.
 * In a shader, every cycle enters at a loop header. */
bool verify_flow(ir_module *m);

/* Refuses constructs nested deeper than `limit`, as the validator would, but only after minutes. */
bool verify_nesting(ir_module *m, uint32_t limit);
