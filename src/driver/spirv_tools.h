/* All that we ask of SPIRV-Tools: validating, assembling and disassembling. Results live in the given
 * arena. */
#pragma once

#include "support/diag.h"
#include "support/map.h"

/* A limit of 0 is the validator's own. */
typedef struct {
    bool relax_block_layout, uniform_buffer_standard_layout, scalar_block_layout;
    bool workgroup_scalar_block_layout, skip_block_layout;
    bool relax_struct_store, relax_logical_pointer, before_hlsl_legalization;
    bool allow_localsizeid, allow_offset_texture_operand, allow_vulkan_32_bit_bitwise;
    uint32_t max_struct_members, max_local_variables, max_global_variables, max_switch_branches;
    uint32_t max_function_args, max_control_flow_nesting_depth, max_access_chain_indexes, max_id_bound;
} validator_settings;

typedef struct {
    const char *message; /* NULL if the module is valid. */
    size_t instruction;  /* Counted from 1; 0 if the fault is in none. */
} validator_fault;

const char *spirv_tools_version(void);
bool spirv_tools_knows_target(const char *target);
/* False, after a diagnostic, in a library that is built without it. */
bool spirv_tools_can_validate(diag *d);

/* `target` is a name that spirv_tools_knows_target accepts. `with_names` writes ids in the message by their
 * names, which costs a pass over the module even where it is valid. */
validator_fault spirv_tools_validate(arena *a, const char *target, const validator_settings *settings,
                                     word_span module, bool with_names);
bool spirv_tools_assemble(arena *a, diag *d, const char *target, const char *text, size_t size,
                          word_span *module);
/* NULL after a diagnostic. */
const char *spirv_tools_disassemble(arena *a, diag *d, word_span module);
