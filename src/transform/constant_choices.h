/* Makes an operand constant, where value-set analysis has found all that it can be. */
#pragma once

#include "analysis/value_sets/trace.h"

/* One value replaces the operand. Several give an instruction for each, chosen by what the operand turns out
 * to be. Returns the instructions. The operand is an integer, a vector of them, or an array of such vectors,
 * with at most four members at each level. */
ir_inst_vec use_constants(const tracer *t, ir_inst *inst, uint32_t operand, const trace_node *node);
