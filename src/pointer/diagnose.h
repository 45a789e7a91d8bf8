/* Diagnostics for pointers that have no legal form. Each names `inst`, shows where `value` came from, says
 * what to change, and returns false. */
#ifndef SPVL_POINTER_DIAGNOSE_H
#define SPVL_POINTER_DIAGNOSE_H

#include "ir/ir.h"

bool diagnose_mismatch(ir_module *m, const ir_inst *inst, ir_id value);
bool diagnose_pointer_in_memory(ir_module *m, const ir_inst *inst, ir_id value, SpvStorageClass storage);
bool diagnose_opaque(ir_module *m, const ir_inst *inst, ir_id value, const char *how);
bool diagnose_recursion(ir_module *m, const ir_inst *inst, ir_id value);
bool diagnose_import(ir_module *m, const ir_inst *inst, ir_id value);
bool diagnose_never_set(ir_module *m, const ir_inst *inst, ir_id value);
bool diagnose_step(ir_module *m, const ir_inst *chain, bool is_element);
bool diagnose_read_only(ir_module *m, const ir_inst *inst, ir_id value);
bool diagnose_too_many_leaves(ir_module *m, const ir_inst *inst, const char *noun);

#endif
