/* SPIR-V 1.6 and MaximallyReconvergesKHR each forbid a conditional branch whose two targets are one block. */
#pragma once

#include "ir/ir.h"

/* Makes such a branch unconditional. For ir_rewrite_insts. */
bool merge_equal_targets(ir_module *m, ir_inst *inst);
/* A switch that always goes to `target`. SPIRV-Cross misreads a `continue` in one with only a default. */
void become_switch_of_one_case(ir_module *m, ir_inst *branch, ir_id target);
