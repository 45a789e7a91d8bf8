/* Diagnostics for pointers that have no legal form. Each names `inst`, shows where `value` came from, says
 * what to change, and returns false. */
#pragma once

#include "ir/ir.h"

typedef enum { FAULT_RECURSION, FAULT_IMPORT, FAULT_NEVER_SET, FAULT_READ_ONLY } pointer_fault;

bool diagnose(ir_module *m, pointer_fault fault, const ir_inst *inst, ir_id value);
bool diagnose_mismatch(ir_module *m, const ir_inst *inst, ir_id value);
bool diagnose_pointer_in_memory(ir_module *m, const ir_inst *inst, ir_id value, SpvStorageClass storage);
bool diagnose_opaque(ir_module *m, const ir_inst *inst, ir_id value, const char *how);
bool diagnose_step(ir_module *m, const ir_inst *chain, bool is_element);
bool diagnose_too_many_leaves(ir_module *m, const ir_inst *inst, const char *noun);
/* The verifier checks a composite against a fixed length, but not against one that is frozen later. */
bool diagnose_frozen_length(ir_module *m, const ir_inst *inst, uint32_t length);
