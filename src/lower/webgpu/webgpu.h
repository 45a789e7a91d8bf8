/* What the passes of the webgpu profile share. docs/webgpu.md is their manual. */
#pragma once

#include "analysis/pointer_uses.h"
#include "transform/pass.h"

/* Reports "WebGPU has no WHAT", and returns false. For a global it points at code that uses it. */
bool no_form(ir_module *m, const ir_inst *inst, const char *what, const char *hint);

/* Makes every use of a resource or of Workgroup memory name its variable, as WGSL's do. It is quick where
 * they already do. Returns false after a diagnostic. */
bool name_variables(pass_context *c);

/* The uses of a variable, after each OpCopyMemory, Modf and Frexp among them has become a load and a store.
 */
pointer_uses accesses_of(pass_context *c, ir_inst *variable);

/* Where code that must run first goes in a function. */
ir_builder at_start_of(ir_module *m, const ir_function *function);
static inline ir_function *function_of_entry_point(const ir_module *m, const ir_inst *entry_point)
{
    return ir_function_at(m, ir_entry_function(entry_point));
}
/* The OpReturns of a function. */
ir_inst_vec returns_of(arena *a, const ir_function *function);

/* Passes the block's phis through locals, so that its predecessors may change. */
void demote_phis(ir_module *m, ir_block *block);

/* For `applies`: other stages have other rules for their interfaces. */
bool has_only_webgpu_stages(const pass_context *c);
bool is_webgpu_stage(const ir_inst *entry_point);
/* The BuiltIn of an id, or SpvBuiltInMax. */
SpvBuiltIn built_in_of(const ir_module *m, ir_id id);
/* A variable of that class for the built-in, listed in the entry point. */
ir_id add_built_in(ir_module *m, ir_inst *entry_point, SpvStorageClass storage, SpvBuiltIn built_in,
                   ir_id type);
/* Takes an input or output out of the interface. Its vectors are then accessed whole, as vector-element
 * leaves those of all Private variables. */
void make_private(pass_context *c, ir_inst *variable);
/* Turns a variable's initializer into a store at the start of its function, or of each entry point that uses
 * or lists it. */
void store_initializer(pass_context *c, ir_inst *variable);

/* The value of an option that takes a number, or `otherwise` if it is not given. */
uint32_t number_given(const pass_context *c, const pass_option *option, uint32_t otherwise);
/* Reads "SET:BINDING", which ends at the character `last`. */
bool parse_binding(const char *text, char last, uint32_t *set, uint32_t *binding);

static inline bool is_atomic_write(const ir_inst *inst)
{
    return ir_class(inst) == GRAMMAR_CLASS_ATOMIC && inst->op != SpvOpAtomicLoad;
}

/* ---- Arithmetic on scalars and vectors alike */

/* The type with `scalar` for its components. */
ir_id shaped_like(ir_module *m, ir_id type, ir_id scalar);
/* The value's bits as that type. */
ir_id as_type(ir_builder *b, ir_id value, ir_id type);
ir_id as_unsigned(ir_builder *b, ir_id value);
/* An operation whose result has the type of `left`, or is Boolean for a comparison. */
ir_id binary(ir_builder *b, SpvOp op, ir_id left, ir_id right);
/* The same with a constant of that type. */
ir_id with_constant(ir_builder *b, SpvOp op, ir_id left, uint64_t bits);
/* OpSelect, where the condition has as many components as the values. */
ir_id choose(ir_builder *b, ir_id condition, ir_id if_true, ir_id if_false);
/* Between a 32-bit word and a vector of two halves. */
ir_id unpack_halves(ir_builder *b, ir_id word);
ir_id pack_halves(ir_builder *b, ir_id halves);
/* A float or a vector of them at another width. */
ir_id with_float_width(ir_builder *b, ir_id value, uint32_t width);
/* Whether it is a 16- or 32-bit float constant, specializable or not, that is an infinity or a NaN. */
bool is_non_finite(const ir_module *m, const ir_inst *constant);
/* A constant's value, loaded from a variable so that no translator evaluates it. */
ir_id at_run_time(ir_builder *b, ir_id constant);
/* Whether it is a constant whose bits are all zero. */
bool is_zero(const ir_module *m, ir_id value);
