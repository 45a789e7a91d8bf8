/* Turns vectors of any length into arrays, for the passes long-vectors and coopvec. False follows a
 * diagnostic.
 *
 * The layers, each using only those above it:
 *
 *     lowering            the state, and shorthands for emitting
 *     quantity, words     lengths and offsets that may be fixed, specialized or set at run time; bits
 *     control, elements   loops over such lengths, and the elements of a vector
 *     operations.h        the instructions */
#pragma once

#include "long_vector/lowering.h"
#include "transform/pass.h"

/* A pass calls these in order. */

lowering lv_begin(const pass_context *context, vector_dialect dialect);
bool lv_check_types(lowering *c);
void lv_skip_temporaries(lowering *c);
/* Unless the vector type stays: packs arrays of f16 vectors, and turns into instructions the constants that
 * an array cannot express. */
bool lv_prepare(lowering *c);
/* The instructions to lower: those on vectors unless the type stays, and the pass's own. `is_own` may be
 * NULL. */
ir_inst_vec lv_collect(lowering *c, bool (*is_own)(const ir_inst *inst));
/* Calls `lower` with each as `c->inst`, and then replaces the types. */
bool lv_lower_all(lowering *c, ir_inst_vec insts, bool (*lower)(lowering *c));
/* Removes the OpExtension, and the OpSourceExtension that names the same in GLSL. */
void lv_remove_extension(lowering *c, const char *name, const char *glsl_name);
void lv_end(lowering *c);

/* Makes it `c->inst`, with the cursor before it. */
void lv_aim_at(lowering *c, ir_inst *inst);
/* Replaces `c->inst`, or leaves one that means the same on an array. */
bool lv_lower_operation(lowering *c);

/* Parts of the above. */
void lv_pack_arrays(lowering *c);
bool lv_demote_constants(lowering *c);
void lv_expand_replicated_constants(lowering *c);
void lv_lower_types(lowering *c);
