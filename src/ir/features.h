/* What a module declares: capabilities, extensions, imports and its memory model. */
#pragma once

#include "ir/operand_names.h"

/* Declared, or implied by one that is. Constant time. */
bool ir_has_capability(ir_module *m, SpvCapability capability);
/* Declares it unless the module has it, with an extension for it where the module's version needs one. */
void ir_add_capability(ir_module *m, SpvCapability capability);
/* Declares an extension that has the entry, unless the module has one or its version needs none. */
void ir_enable(ir_module *m, const grammar_entry *entry);
/* Removes the declaration. What it implied is no longer implied. */
void ir_remove_capability(ir_module *m, SpvCapability capability);

bool ir_has_extension(const ir_module *m, const char *name);
void ir_add_extension(ir_module *m, const char *name);
void ir_remove_extension(ir_module *m, const char *name);

/* The id of the import, which is added if need be. */
ir_id ir_import(ir_module *m, const char *name);

/* For any entry point. */
bool ir_has_execution_mode(const ir_module *m, SpvExecutionMode mode);

/* The constant that is decorated as the WorkgroupSize built-in, or 0. */
ir_id ir_workgroup_size(const ir_module *m);

SpvAddressingModel ir_addressing_model(const ir_module *m);
SpvMemoryModel ir_memory_model(const ir_module *m);
/* By the memory model, since shaders with lifetime markers declare the Kernel capability. */
bool ir_is_kernel(const ir_module *m);
/* Whether every pointer is an address. PhysicalStorageBuffer64 leaves the other classes logical. */
bool ir_is_physical(const ir_module *m);
